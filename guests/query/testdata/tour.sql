SELECT title, description FROM "https://example.com"

SELECT TEXT(".name") AS name, NUMBER(TEXT(".price")) AS price, ATTR("a", "href") AS link
FROM "https://example.com/list" EACH ".product"
WHERE price < 20 AND name LIKE "%lamp%" ORDER BY price DESC LIMIT 10

NAVIGATE TO "https://example.com/search"
  WITH { proxy: { cache: true, headers: {"Accept-Language": "de"} }, browser: { viewport: {width: 1280, height: 800} } }
  CAPTURE response.body, dom.title

IF EXISTS("#search") THEN
  INSERT "lamp" INTO "#search"
  CLICK "#go"
ELSE
  SELECT "No search box"
END

FOR EACH url IN ["https://example.com/a", "https://example.com/b"]
  SELECT title FROM url
END

SET timeout = 30000
SET proxy.cache = true
SHOW cache      -- also cookies, headers
