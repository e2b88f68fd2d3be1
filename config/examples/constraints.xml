<!-- Constraints and SSML
     The solver delays the line until the glance is over, and draws a nod out across the pause. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0">
  <required>
    <speech id="s1">
      <text>Let me think. <sync id="answer"/>Yes, that will work.</text>
      <description priority="1" type="application/ssml+xml">
        <speak xmlns="http://www.w3.org/2001/10/synthesis">
          <prosody rate="slow">Let me think.</prosody> <break time="900ms"/>
          <mark name="answer"/><emphasis>Yes,</emphasis> that will work.
        </speak>
      </description>
    </speech>
  </required>
  <gaze id="ponder" target="user" offsetAngle="20" offsetDirection="UPLEFT"/>
  <head id="nod" lexeme="NOD" start="s1:answer-0.8" end="s1:answer+0.8"/>
  <gesture id="good" lexeme="THUMBS_UP"/>
  <constraint>
    <after ref="ponder:ready"><sync ref="s1:start"/></after>
    <synchronize><sync ref="good:stroke"/><sync ref="s1:answer+0.1"/></synchronize>
  </constraint>
</bml>
