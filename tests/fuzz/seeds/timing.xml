<bml id="b1">
<speech id="s" start="0"><text>One <sync id="m"/>two <break time="200ms"/><prosody rate="fast" pitch="+2st">three</prosody></text></speech>
<required><gesture id="g" lexeme="BEAT" stroke="s:m + 0.1" amount="1.5" mode="BOTH_HANDS"/></required>
<head id="h" lexeme="SHAKE" repetition="2" start="g:ready" end="start+0.8"/>
<gaze id="z" target="1,1.5,2" influence="WHOLE" offsetAngle="10" offsetDirection="UP" ready="0.3"/>
<constraint><synchronize><sync ref="z:end"/><sync ref="s:end"/></synchronize></constraint>
<constraint><before ref="s:end"><sync ref="g:relax"/></before></constraint>
<wait id="w" duration="0.2" start="anticipators:a:b"/>
</bml>
