"""What runs the app: its data folder, the embedded servers, and the web and worker processes."""
