<bml id="a" characterId="ann">
<locomotion id="l" target="0.5,0,1" manner="RUN"/>
<pointing id="p" target="user" stroke="0.6"/>
<face id="f" amount="0.7" overshoot="0.2" attackPeak="0.2"><facs au="12" side="LEFT"/><lexeme lexeme="RAISE_BROWS"/></face>
</bml><bml id="b" characterId="bob" composition="APPEND">
<gazeShift id="z" target="ann" start="a:p:stroke"/>
<postureShift id="o"><stance type="SITTING"/><pose part="ARMS" lexeme="ARMS_CROSSED"/></postureShift>
<emotion id="m" name="sad" amount="0.7" residual="true"/>
<event id="v" message="hi" start="0.1"/>
</bml><bml id="c" characterId="ann">
<interrupt id="i" target="a" exclude="f" at="word" start="0.3"/>
<conversation id="c" state="listening"/>
</bml><bml characterId="bob" composition="REPLACE"><emote id="e" name="smile" mode="oneway"/></bml>
