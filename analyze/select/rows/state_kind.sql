-- The rows of state_profile that pass the filters, whatever the window.
SELECT * FROM state_profile
