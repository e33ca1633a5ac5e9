-- Each sample's bucket of time. A wait can precede the first sample, and division rounds towards
-- zero.
SELECT :first_bucket + (time_ns - :first_bucket * :bucket_ns) / :bucket_ns AS number, weight, samples
FROM selected_sample
