"""Help a person with a real game: a hint, a review, and the guide."""
