/* Messages and frames as they are sent; docs/protocol.md has the formats. Each call appends one, with no newline. */
#ifndef GESTUS_WIRE_H
#define GESTUS_WIRE_H

#include "bml/scene/scene.h"

/* False, with nothing written, for CHARACTER, ANSWERED and FINISHED. `audio_url` is for a SPEECH, and may be NULL. */
bool wire_message_json(Text *out, const Message *message, const char *audio_url);

/* The standard's element. False, with nothing written, for all but FEEDBACK: send those as JSON. */
bool wire_message_xml(Text *out, const Message *message);

/* The warning for an input that was refused before it reached a scene. It borrows its arguments. */
Message wire_refusal(const Problem *problem, const char *character);

#endif
