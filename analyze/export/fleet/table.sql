CREATE OR REPLACE TEMPORARY VIEW `${name}` (
  ${columns}
) USING csv OPTIONS (
  path '${fleet}/${name}', pathGlobFilter '*.csv.gz', header 'true', multiLine 'true',
  escape '"', nullValue '\\N', mode 'PERMISSIVE'
);
