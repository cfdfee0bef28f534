-- The first day of a week or a month. '' for a leaf, and for a condensation of format 1, which was made by count.
ALTER TABLE summaries ADD COLUMN period TEXT NOT NULL DEFAULT '';
CREATE INDEX summaries_by_period ON summaries (depth, period);
