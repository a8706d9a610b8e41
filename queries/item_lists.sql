-- Spark SQL: a Wikidata JSON dump to item lists of plain properties and direct types.
--
--   spark-sql -d dump=latest-all.json.bz2 -d out=/data/lists -d language=en -f item_lists.sql
--   implicata import /data/lists -o wikidata.snapshot
--
-- Give it bzip2 or plain text: Spark cannot split gzip. `out` must not exist yet.

CREATE TEMPORARY VIEW lines USING text OPTIONS (path '${dump}');

-- FAILFAST, because a lost item would make false rules look true. An empty map may be written [].
CREATE TEMPORARY VIEW entities AS
SELECT from_json(
  regexp_replace(regexp_replace(value, ',\\s*$', ''), '"(labels|claims)":\\s*\\[\\s*\\]', '"$1":{}'),
  'id STRING,
   labels MAP<STRING, STRUCT<value: STRING>>,
   claims MAP<STRING, ARRAY<STRUCT<
     rank: STRING, mainsnak: STRUCT<snaktype: STRING, datavalue: STRUCT<value: STRING>>>>>',
  map('mode', 'FAILFAST')
) AS entity
FROM lines
WHERE trim(value) NOT IN ('[', ']', '');

-- Only the best rank counts: preferred if any statement is, else normal.
CREATE TEMPORARY VIEW items AS
SELECT
  entity.id,
  entity.labels,
  transform_values(coalesce(entity.claims, map()), (property, statements) ->
    filter(statements, statement ->
      statement.rank = if(exists(statements, other -> other.rank = 'preferred'), 'preferred', 'normal')
    ).mainsnak
  ) AS snaks
FROM entities
WHERE entity.id LIKE 'Q%';

CREATE TABLE item_lists USING csv
OPTIONS (header 'true', sep '\t', escape '"', compression 'gzip')
LOCATION '${out}' AS
SELECT
  id AS item,
  regexp_replace(
    coalesce(labels['${language}'].value, labels['mul'].value, labels['en'].value), '\\p{Cntrl}', ' '
  ) AS label,
  concat_ws(' ',
    map_keys(map_filter(snaks, (property, best) -> exists(best, snak -> snak.snaktype != 'novalue'))),
    -- Old dumps give only the number of a value. An unknown type gives NULL, which is dropped.
    transform(snaks['P31'], snak -> 'P31=' || coalesce(
      get_json_object(snak.datavalue.value, '$.id'),
      'Q' || get_json_object(snak.datavalue.value, '$.numeric-id')
    ))
  ) AS attributes,
  concat_ws(' ',
    map_keys(map_filter(snaks, (property, best) -> exists(best, snak -> snak.snaktype = 'novalue')))
  ) AS no_value
FROM items;

-- The table has a location of its own, so its files stay.
DROP TABLE item_lists;
