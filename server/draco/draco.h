/* Has gestus-draco, a program beside ours, decode a mesh. */
#ifndef GESTUS_SERVER_DRACO_H
#define GESTUS_SERVER_DRACO_H

#include "bml/assets/clip/gltf.h"

/* A DracoDecoder. It waits for the program, so call it off the network and scene threads. */
bool draco_decode(ClipBytes stream, size_t most_bytes, Text *decoded, Problem *problem);

#endif
