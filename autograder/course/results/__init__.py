"""From stored marks to where each student stands, with staff's decisions and the policy."""
