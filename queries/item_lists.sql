-- Spark SQL: a Wikidata JSON dump to item lists of plain properties, direct types and item values.
--
--   spark-sql -d dump=latest-all.json.bz2 -d out=/data/lists -d language=en -f item_lists.sql
--   implicata import /data/lists -o wikidata.snapshot
--
-- Give it bzip2 or plain text: Spark cannot split gzip. `out` must not exist yet. `language` is
-- a list with commas that spells out any fallbacks, such as pt-br,pt.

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

-- The statements whose value is an item, as P17=Q183. Old dumps give only the number of a value.
CREATE TEMPORARY VIEW linked AS
SELECT *, flatten(transform(map_entries(snaks), entry ->
  transform(
    filter(entry.value, snak ->
      get_json_object(snak.datavalue.value, '$.entity-type') = 'item'
      OR get_json_object(snak.datavalue.value, '$.id') LIKE 'Q%'
    ),
    snak -> entry.key || '=' || coalesce(
      get_json_object(snak.datavalue.value, '$.id'),
      'Q' || get_json_object(snak.datavalue.value, '$.numeric-id')
    )
  )
)) AS links
FROM items;

CREATE TABLE item_lists USING csv
OPTIONS (header 'true', sep '\t', escape '"', compression 'gzip')
LOCATION '${out}' AS
SELECT
  id AS item,
  regexp_replace(
    coalesce(
      get(filter(transform(split('${language},mul,en', ','), code -> labels[code].value), text -> text IS NOT NULL), 0),
      -- Failing those it is any label, as an import picks it: one that starts in ASCII, and then the greatest.
      array_max(transform(map_values(labels), label ->
        named_struct('plain', ascii(label.value) BETWEEN 0 AND 127, 'text', label.value)
      )).text
    ),
    '\\p{Cntrl}', ' '
  ) AS label,
  concat_ws(' ',
    map_keys(map_filter(snaks, (property, best) -> exists(best, snak -> snak.snaktype != 'novalue'))),
    filter(links, link -> link LIKE 'P31=%')
  ) AS attributes,
  concat_ws(' ',
    map_keys(map_filter(snaks, (property, best) -> exists(best, snak -> snak.snaktype = 'novalue')))
  ) AS no_value,
  concat_ws(' ', links) AS `values`
FROM linked;

-- The table has a location of its own, so its files stay.
DROP TABLE item_lists;
