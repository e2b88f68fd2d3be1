"""Says a line, points in time with a word, and follows the hand in the frames."""

import sys

import gestus

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:7480"

with gestus.Client(url, fps=30) as client:
    print("Said:", client.say("Hello! Let me show you something.").wait().spoken)

    client.set_target("lamp", [-1, 2.2, 1])
    block = gestus.Block()
    line = block.speech("Look at ", gestus.Mark("that"), "that lamp.")
    pointing = block.pointing("lamp", mode="RIGHT_HAND", stroke=line["that"])
    block.gaze("lamp", ready=pointing["stroke"] - 0.2, end=line["end"])
    performance = client.bml(block)

    highest = 0.0
    for frame in client.frames():
        hand = frame.positions()[frame.character.joints.index("rightHand")]
        highest = max(highest, float(hand[1]))
        if performance.done:
            break
    print(f"The block is {performance.wait().reason}; the hand rose to {highest:.2f} m.")
