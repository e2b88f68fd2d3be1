<!-- Hello
     A wave, a nod, a glance and a smile,
     timed to marks in the speech. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0"
     xmlns:gestus="urn:gestus:1">
  <speech id="s1">
    <text>
      <sync id="hello"/>Hello there!
      I am <sync id="name"/>Gestus.
      Send me a little markup, and I will
      <sync id="look"/>look around,
      <sync id="talk"/>talk to <sync id="you"/>you,
      and <sync id="smile"/>smile.
    </text>
  </speech>
  <gesture id="wave" lexeme="WAVE"
           strokeStart="s1:hello"/>
  <gestus:emote id="greeting" name="smile" amount="0.6"
                start="s1:start" end="s1:name"/>
  <head id="nod" lexeme="NOD" stroke="s1:name"/>
  <gaze id="glance" target="1.5, 1.7, 1.5"
        ready="s1:look" end="s1:talk+0.2"/>
  <gesture id="offer" lexeme="YOU" stroke="s1:you"/>
  <gestus:emote id="grin" name="smile"
                start="s1:smile" end="s1:end+1.5"/>
</bml>
