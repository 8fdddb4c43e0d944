"""What each name may mean at one place in a document."""
