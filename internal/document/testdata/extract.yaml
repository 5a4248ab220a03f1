# Each case is parsed at https://shop.test/list/, and gives want or an error that starts with error.
- name: the forms of a field, in the order given
  html: |
    <li class=p data-id=7><h2>  Desk
      <b>lamp</b><script>x()</script></h2><a href="../p/1?a=b c">more</a><img src="/i/1.png">
    <li class=p><h2></h2>
  selector: .p
  fields: '{"z": "h2", "id": "@data-id", "link": "a@href", "image": {"css": "img", "attr": "src"}, "none": ".absent"}'
  want: |
    [{"z":"Desk lamp","id":"7","link":"https://shop.test/p/1?a=b%20c","image":"https://shop.test/i/1.png","none":null},
     {"z":"","id":null,"link":null,"image":null,"none":null}]
- name: nested and repeated fields
  html: <div><i>a</i><i>b</i><p><b>x</b></p><p><b>y</b></p></div>
  selector: div
  fields: '{"tags": {"css": "i", "all": true}, "first": {"css": "p", "fields": {"b": "b"}}, "each": {"css": "p", "all": true, "fields": {"b": "b"}}, "no": {"css": "u", "all": true}}'
  want: '[{"tags":["a","b"],"first":{"b":"x"},"each":[{"b":"x"},{"b":"y"}],"no":[]}]'
- name: types
  html: <div><b>$1,299.00</b><input checked><p>a <i>b</i></p><s data-to="x">{"k":1}</s><u>soon</u></div>
  selector: div
  fields: |
    {"n": {"css": "b", "type": "number"}, "nan": {"css": "u", "type": "number"}, "on": {"css": "input@checked", "type": "boolean"},
     "off": {"css": "q", "type": "boolean"}, "h": {"css": "p", "type": "html"}, "j": {"css": "s", "type": "json"}, "u": {"css": "s@data-to", "type": "url"}}
  want: '[{"n":1299,"nan":null,"on":true,"off":false,"h":"a <i>b</i>","j":{"k":1},"u":"https://shop.test/list/x"}]'
- name: a table's headings as a field
  html: <table><tr><th>City<th>2024<tr><td>Oslo<td>7</table><p>
  selector: table, p
  fields: '{"h": {"type": "headings"}}'
  want: '[{"h":["City","2024"]},{"h":[]}]'
- name: the page's metadata as a field
  html: <html lang=de><title>Lamps</title><meta name=Author content=Shop><p>
  selector: ""
  fields: '{"m": {"type": "metadata"}}'
  want: '[{"m":{"url":"https://shop.test/list/","title":"Lamps","description":"","language":"de","canonical":"","meta":{"author":"Shop"},"jsonld":[]}}]'
- name: XPath gives elements, attributes, text and values, inside the row
  html: <ul><li>one<a href=a>A</a></li><li>two<a href=b>B</a><a>C</a></li></ul>
  selector: //ul/li
  fields: '{"a": {"xpath": "//a"}, "to": "./a/@href", "own": {"xpath": "text()"}, "links": {"xpath": "count(a)", "type": "number"}, "up": {"xpath": "name(..)"}}'
  want: '[{"a":"A","to":"https://shop.test/list/a","own":"one","links":1,"up":"ul"},{"a":"B","to":"https://shop.test/list/b","own":"two","links":2,"up":"ul"}]'
- name: selectors that start from the row
  html: <dl><dt>k <b>1</b><i><b>2</b></i><dd>v<dt>l<dd>w</dl>
  selector: dt:has(> b)
  fields: '{"child": {"css": "> b", "all": true}, "deep": ":scope i > b", "value": "+ dd", "later": {"css": "~ dd", "all": true}}'
  want: '[{"child":["1"],"deep":"2","value":"v","later":["v","w"]}]'
- name: ":is, :has-text and an @ inside a selector"
  html: <p><a href="mailto:a@b.c">Write</a><b>No</b><i>Yes please</i>
  selector: p
  fields: |
    {"mail": "a[href$='a@b.c']", "yes": ":is(b, i):has-text('yes')"}
  want: '[{"mail":"Write","yes":"Yes please"}]'
- name: a base element moves links
  html: <base href="https://cdn.test/v2/"><a href=x>x</a>
  selector: a
  want: '[{"text":"x","href":"https://cdn.test/v2/x"}]'
- name: broken HTML parses as in a browser
  html: <table><tr><td>a<td>b</table><p><b>c<p>d
  selector: tbody td, p > b
  fields: '{"t": ""}'
  want: '[{"t":"a"},{"t":"b"},{"t":"c"},{"t":"d"}]'
- name: a template is inert unless it is a shadow root
  html: <template><p>no</p></template><div><template shadowrootmode=open><p>yes</p></template></div>
  selector: p
  want: '[{"text":"yes"}]'
- name: a table with two header rows and spans
  html: |
    <table><thead><tr><th rowspan=2>Region<th colspan=2>2024<tr><th>Q1<th>Q2</thead>
    <tr><th rowspan=2>North<td>1<td>2<tr><td colspan=2>none<tr><th>South<td>5</table>
  selector: table
  want: |
    [{"Region":"North","2024 Q1":"1","2024 Q2":"2"},{"Region":"North","2024 Q1":"none","2024 Q2":"none"},{"Region":"South","2024 Q1":"5","2024 Q2":null}]
- name: columns without a name, or with the same one
  html: <table><tr><td><th>A<th>A<tr><td>1<td>2<td>3</table>
  selector: table
  want: '[{"column 1":"1","A":"2","A 2":"3"}]'
- name: a corner of white space, and a heading with a no-break space
  html: <table><tr><td>&nbsp;<th>Unit&nbsp;price<tr><th>a<td>1</table>
  selector: table
  want: '[{"column 1":"a","Unit price":"1"}]'
- name: rows of th below a thead are data, and a tfoot is last
  html: <table><tfoot><tr><td>sum<td>3<thead><tr><th>A<th>B<tbody><tr><th>x<th>1<tr><td>y<td>2</table>
  selector: table
  want: '[{"A":"x","B":"1"},{"A":"y","B":"2"},{"A":"sum","B":"3"}]'
- name: a group's name is no part of the headings
  html: <table><tr><th>A<th>B<tr><th colspan=2>G<tr><td>1<td>2</table>
  selector: table
  want: '[{"A":"G","B":"G"},{"A":"1","B":"2"}]'
- name: a first label with no value is no heading
  html: <table><tr><th>Colour<td><tr><th>Size<td>1</table>
  selector: table
  want: '[{"column 1":"Colour","column 2":""},{"column 1":"Size","column 2":"1"}]'
- name: a table with only its header, and one that is all th
  html: <table><thead><tr><th colspan=2>A<tr><th>x<th>y</table><table><tr><th>B<tr><th>1<tr><th>2</table>
  selector: table
  want: '[{"B":"1"},{"B":"2"}]'
- name: fields by column
  html: <table><tr><th>Name<th>Price<tr><td><a href=/l>Lamp</a><td>$5</table>
  selector: table
  fields: '{"price": {"column": "price", "type": "number"}, "link": {"column": "Name", "css": "a@href"}}'
  want: '[{"price":5,"link":"https://shop.test/l"}]'
- name: an unknown column
  html: <table><tr><th>Name<tr><td>Lamp</table>
  selector: table
  fields: '{"price": {"column": "Price"}}'
  error: 'not_found: the table has no column "Price"'
- name: a feed that quotes a page
  html: <?xml version="1.0"?><rss><item><link>/a</link><d><![CDATA[<html>hi]]></d></item></rss>
  selector: item
  want: '[{"link":"/a","d":"<html>hi"}]'
- name: a feed of XML 1.1 with a control character
  html: "<?xml version='1.1'?><rss><item><title>a\vb</title></item></rss>"
  selector: item
  want: '[{"title":"a b"}]'
- name: XHTML with an XML declaration is HTML
  html: <?xml version="1.0"?><!-- by hand --><!DOCTYPE html><html><table><tr><td>a</table>
  selector: tbody td
  want: '[{"text":"a"}]'
- name: JSON-LD in a CDATA wrapper, or before a semicolon
  html: <script type="application/ld+json">/*<![CDATA[*/ [1] /*]]>*/</script><script type="application/ld+json">{"a":2}; </script>
  selector: script
  want: '[[1],{"a":2}]'
- name: an XPath comparison as a boolean
  html: <p><b></b></p><p></p>
  selector: p
  fields: '{"b": {"xpath": "count(b) > 0", "type": "boolean"}}'
  want: '[{"b":true},{"b":false}]'
- name: JSON-LD and meta tags
  html: |
    <meta property=og:price content=9.50><script type="application/ld+json">{"name": "two
    lines"}</script>
  selector: head
  fields: '{"price": {"css": "meta", "type": "number"}, "data": {"css": "script", "type": "json"}}'
  want: '[{"price":9.5,"data":{"name":"two lines"}}]'
- name: an RSS feed
  html: |
    <?xml version="1.0" encoding="ISO-8859-1"?><rss><channel><item><title><![CDATA[A <b> & c]]></title><link>https://a.test/1</link>
    <pubDate>Mon</pubDate><dc:creator>Me&nbsp;too</dc:creator><guid isPermaLink="false">1</guid></item></channel></rss>
  selector: item
  fields: '{"t": "title", "l": "link", "d": "pubDate", "c": "dc\\:creator", "x": {"xpath": "dc:creator"}, "g": "guid[isPermaLink=false]"}'
  want: "[{\"t\":\"A <b> & c\",\"l\":\"https://a.test/1\",\"d\":\"Mon\",\"c\":\"Me\u00a0too\",\"x\":\"Me\u00a0too\",\"g\":\"1\"}]"
- name: an Atom entry without fields
  html: <feed xmlns="http://www.w3.org/2005/Atom"><entry><title>A</title><link href="/a"/><tag>x</tag><tag>y</tag></entry></feed>
  selector: //entry
  want: '[{"title":"A","link":"https://shop.test/a","tag":["x","y"]}]'
- name: a sitemap
  html: <urlset><url> <loc>https://a.test/?x=1&amp;y=2</loc></url></urlset>
  selector: url
  want: '[{"loc":"https://a.test/?x=1&y=2"}]'
- name: protected values are left out
  html: <input type=PASSWORD value=a><input autocomplete="one-time-code" value=b><input name=user value=c>
  selector: input
  fields: '{"v": "@value"}'
  want: '[{"v":null},{"v":null},{"v":"c"}]'
- name: an ambiguous number goes by the nearest language, or the field's
  html: <html lang=de><p>1.299</p><p lang=en-US>1.299</p>
  selector: p
  fields: '{"n": {"type": "number"}, "en": {"type": "number", "locale": "en"}}'
  want: '[{"n":1299,"en":1.299},{"n":1.299,"en":1.299}]'
- name: an ambiguous number in no language
  html: <p>1.299</p>
  selector: p
  fields: '{"n": {"type": "number"}}'
  error: 'ambiguous: field "n": "1.299" can be 1299 or 1.299'
- name: raised cents, and a footnote
  html: <p>$19<sup>99</sup></p><p>$19.<sup>99</sup></p><p>250<sup>1</sup></p>
  selector: p
  fields: '{"n": {"type": "number"}}'
  want: '[{"n":19.99},{"n":19.99},{"n":250}]'
- {name: a bad selector, selector: "div[", error: 'invalid: "div[" is not a CSS selector'}
- {name: a dangling combinator, selector: "div >", error: 'invalid: "div >" is not a CSS selector'}
- {name: a bad selector in a field with no rows, selector: q, fields: '{"a": "b:hoverr"}', error: 'invalid: "b:hoverr" is not'}
- {name: bad XPath, selector: "//a[", error: 'invalid: "//a[" is not valid XPath'}
- {name: an unknown key, selector: p, fields: '{"a": {"selector": "b"}}', error: 'invalid: field "a": "selector" is not a known key'}
- {name: an unknown type, selector: p, fields: '{"a": {"type": "int"}}', error: 'invalid: field "a": got type "int"'}
- {name: fields that are a list, selector: p, fields: '["a"]', error: 'invalid: field "fields": got ["a"], want an object'}
