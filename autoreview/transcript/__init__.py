"""The words that a recogniser wrote: their confidences, their errors, and how often each is misheard."""
