"""The web app: storage, workers, review screen and API."""
