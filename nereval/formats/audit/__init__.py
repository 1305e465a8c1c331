"""The keys that a reader left unread, and which of them could hold annotations. Metadata must stay quiet."""
