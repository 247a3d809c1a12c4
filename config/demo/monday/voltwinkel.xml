<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
<channel>
<title>Voltwinkel</title>
<item>
  <g:id>V100</g:id><title>Helder Vista 55 TV</title><g:gtin>2000000100005</g:gtin>
  <g:price>649.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/100</link>
</item>
<item>
  <g:id>V101</g:id><title>Helder Vista 43 TV</title><g:gtin>2000000179193</g:gtin>
  <g:price>429.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/101</link>
</item>
<item>
  <g:id>V102</g:id><title>Helder Soundbar 2.1</title><g:gtin>2000000258386</g:gtin>
  <g:price>179.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/102</link>
</item>
<item>
  <g:id>V107</g:id><title>Norrsken Headphones Quiet</title><g:gtin>2000000654331</g:gtin>
  <g:price>199.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/107</link>
</item>
<item>
  <g:id>V109</g:id><title>Kestrel Laptop Air 14</title><g:gtin>2000000812717</g:gtin>
  <g:price>1099.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/109</link>
</item>
<item>
  <g:id>V111</g:id><title>Kestrel Monitor 27</title><g:gtin>2000000971094</g:gtin>
  <g:price>249.00 EUR</g:price><g:shipping><g:price>0.00 EUR</g:price></g:shipping>
  <g:availability>in stock</g:availability><link>https://voltwinkel.example/p/111</link>
</item>
</channel>
</rss>
