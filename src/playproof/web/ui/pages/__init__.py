"""The request handlers of the web app, one module for each group of pages."""
