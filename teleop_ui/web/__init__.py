"""The console in a browser, and a service's health and metrics. See docs/browser.md."""
