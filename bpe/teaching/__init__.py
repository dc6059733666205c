"""What the app teaches with: examples, sample texts, the lesson, exercises and diagnosis."""
