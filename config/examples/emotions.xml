<!-- Emotions
     Tags colour each part of a line. The last one lingers as a mood, and then she waits for an answer. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" xmlns:gestus="urn:gestus:1">
  <speech id="s1">
    <text>
      [worried]I thought that we had lost it. [sad:0.7]I looked everywhere.
      <sync id="found"/>[surprised]And then, there it was! <sync id="home"/>[happy]It had been at home all along.
    </text>
  </speech>
  <head id="shake" lexeme="SHAKE" amount="0.3" start="s1:start+0.4"/>
  <head id="nod" lexeme="NOD" stroke="s1:home+0.7"/>
  <gestus:emotion id="sheepish" name="embarrassed" amount="0.7" keepMood="true" start="s1:end+2.5"/>
  <gestus:conversation id="wait" state="awaiting" start="sheepish:end" end="sheepish:end+4"/>
  <gestus:conversation id="rest" state="idle" start="wait:end"/>
</bml>
