-- Time by thread, state and stack, summed while converting.
SELECT * FROM state_profile
