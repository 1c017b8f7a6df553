<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-overlapse-capture">
    <comment>Overlapse capture</comment>
    <icon name="overlapse"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x89OVL\r\n\x1a\n"/>
    </magic>
    <glob pattern="*.ovl"/>
  </mime-type>
</mime-info>
