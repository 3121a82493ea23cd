<?xml version="1.0"?>
<!-- For Xalan: groups and sorts orders. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="town" match="order" use="@town"/>
  <xsl:template match="/orders">
    <report>
      <xsl:for-each select="order[generate-id() = generate-id(key('town', @town)[1])]">
        <town name="{@town}" total="{sum(key('town', @town)/price)}">
          <xsl:for-each select="key('town', @town)">
            <xsl:sort select="item"/>
            <line><xsl:value-of select="concat(translate(item, 'abc', 'ABC'), ': ', format-number(price, '0.00'))"/></line>
          </xsl:for-each>
        </town>
      </xsl:for-each>
    </report>
  </xsl:template>
</xsl:stylesheet>
