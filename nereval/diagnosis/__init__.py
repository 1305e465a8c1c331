"""Why a score is low: the likely causes, and the errors in sum and in their context."""
