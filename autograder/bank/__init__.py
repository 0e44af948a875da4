"""The authoring API, draws, and the loading of problems."""
