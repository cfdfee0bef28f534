-- The blank lines above it, and a hash of the paragraph that introduced it. NULL where that was not noted.
ALTER TABLE retired_text ADD COLUMN gap INTEGER;
ALTER TABLE retired_text ADD COLUMN lead_in INTEGER;
