/* gestus-draco decodes the Draco mesh on its stdin, and writes it as DracoDecoder of bml/assets/clip/gltf.h lays it
 * out. If it cannot, it writes why and exits with 1.
 *
 * It is C++ since Draco has no C interface. It is a program of its own since Draco allocates whatever a stream asks
 * for, and only a process can be held to a limit. */
#include <draco/compression/decode.h>

#include <cstdio>
#include <iostream>
#include <iterator>
#include <sys/resource.h>

enum { MOST_MEBIBYTES = 1024, MOST_SECONDS = 20 };

static void limit(int resource, rlim_t most)
{
    const rlimit both = {most, most};
    setrlimit(resource, &both); /* It fails only if the limit is lower already. */
}

static void put(float number)
{
    fwrite_unlocked(&number, sizeof number, 1, stdout);
}

static void put_attribute(draco::PointAttribute &attribute, uint32_t points)
{
    std::vector<float> item(attribute.num_components());
    attribute.set_normalized(false); /* The file's accessor has the say. */
    put(attribute.unique_id());
    put(item.size());
    for (draco::PointIndex point(0); point < points; ++point) {
        attribute.ConvertValue(attribute.mapped_index(point), item.data());
        for (float number : item)
            put(number);
    }
}

static int decode()
{
    const std::string stream(std::istreambuf_iterator<char>(std::cin), {});
    draco::DecoderBuffer buffer;
    draco::Mesh mesh;
    buffer.Init(stream.data(), stream.size());
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok()) {
        printf("Draco says \"%s\"", status.error_msg());
        return 1;
    }
    put(mesh.num_points());
    put(mesh.num_faces());
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh.face(face))
            put(corner.value());
    for (int i = 0; i < mesh.num_attributes(); i++)
        put_attribute(*mesh.attribute(i), mesh.num_points());
    return 0;
}

int main()
{
    limit(RLIMIT_AS, rlim_t{MOST_MEBIBYTES} << 20);
    limit(RLIMIT_CPU, MOST_SECONDS);
    limit(RLIMIT_CORE, 0);
    std::ios::sync_with_stdio(false);
    try {
        return decode();
    } catch (const std::bad_alloc &) {
        printf("it needs more than the limit of %d MiB", MOST_MEBIBYTES);
        return 1;
    }
}
