"""HTML, PDF and LMS output."""
