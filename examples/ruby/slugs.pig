-- Gives each post an address.
REGISTER 'titles.rb' USING jruby AS titles;

posts = LOAD 'posts.tsv' AS (id:int, title:chararray);
addresses = FOREACH posts GENERATE id, titles.slug(title);
DUMP addresses;
