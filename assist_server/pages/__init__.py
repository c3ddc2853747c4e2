"""The pages that are open in browsers: each one's seat, view and orders."""
