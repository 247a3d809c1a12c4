<?xml version="1.0" encoding="UTF-8"?>
<r xmlns:g="urn:g"><!-- c --><item a="1"><id>A</id><price>1</price><title><![CDATA[</item>]]>&amp;</title></item>
<item><id>B</id><price>2</price><g:x/></item><item><id>C</id><price>3</price></item></r>
