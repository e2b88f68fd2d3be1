#include "bml/body/pipeline/surroundings.h"

/* Metres: a prop that is lower than this is a mat, and is walked over. */
static const float MAT = 0.03F;

/* Metres beyond the side of the hips: of a swinging arm, and of a hanging one. */
static const float SWINGING_ARM = 0.11F, HANGING_ARM = 0.06F;

static float half_width_of(const Figure *figure)
{
    return glm_max(figure->landmarks[LANDMARK_HIP].x, figure->landmarks[LANDMARK_SHOULDER].x);
}

float surroundings_clearance(const Inputs *in)
{
    return half_width_of(in->figure) + SWINGING_ARM * in->figure->scale;
}

void surroundings_list_props(const Inputs *in, vec3s near, const Prop *ignored, Obstacles *obstacles)
{
    obstacles->near = floor_point(near);
    obstacles->count = 0;
    for (size_t i = 0; i < in->props->count; i++) {
        const Prop *prop = in->props->items[i];
        PropBox bounds = prop_bounds(prop);
        float bottom = prop->at.position.y + bounds.centre.y - bounds.size.y / 2 - near.y;
        if (prop == ignored || prop->holder != NULL || bottom + bounds.size.y < MAT ||
            bottom > in->figure->skeleton.build.height)
            continue;
        bool is_round = prop->shape == PROP_CYLINDER || prop->shape == PROP_SPHERE;
        vec2s half = glms_vec2_scale(floor_point(bounds.size), 0.5F);
        float rounding = is_round ? glm_min(half.x, half.y) : 0;
        obstacles_offer(obstacles, (Obstacle){.centre = floor_point(prop->at.position),
                                              .ahead = floor_ahead(prop->yaw),
                                              .half = glms_vec2_subs(half, rounding),
                                              .rounding = rounding});
    }
}

static bool read_neighbour(const Inputs *in, size_t index, Footprint *footprint)
{
    return in->neighbours.read != NULL && in->neighbours.read(in->neighbours.context, index, footprint);
}

size_t surroundings_add_people(const Inputs *in, vec3s near, const float *ignored, const Prop *seat,
                               Obstacles *obstacles)
{
    Footprint other;
    size_t count = 0;
    for (; read_neighbour(in, count, &other); count++) {
        if (other.radius == 0 || other.walks || other.target == ignored || (seat != NULL && other.seat == seat) ||
            other.feet.y + other.height < near.y || other.feet.y > near.y + in->figure->skeleton.build.height)
            continue;
        vec2s feet = floor_point(other.feet), back = floor_point(other.back);
        float length = glms_vec2_distance(feet, back);
        obstacles_offer(obstacles, (Obstacle){.centre = glms_vec2_lerp(feet, back, 0.5F),
                                              .ahead = length > 0.01F ? floor_direction(back, feet) : (vec2s){{0, 1}},
                                              .half = {{0, length / 2}},
                                              .rounding = other.radius});
    }
    return count;
}

bool surroundings_seat_is_taken(const Inputs *in, const Prop *seat)
{
    Footprint other;
    for (size_t i = 0; read_neighbour(in, i, &other); i++)
        if (other.radius > 0 && other.seat == seat)
            return true;
    return false;
}

Footprint surroundings_own_footprint(const Inputs *in)
{
    const WalkLayer *walk = &in->layers.walk;
    const PostureLayer *posture = &in->layers.posture;
    const float *shift = &posture->channels[POSTURE_SHIFT];
    float length = in->figure->leg_length, height = in->figure->skeleton.build.height;
    float back = posture->back * length + (height - length) * posture->recline / GLM_PI_2f;
    Placement ground = {walk->ankles.heading, walk->position};
    return (Footprint){.feet = placement_point(ground, xyz(shift[0] * length, 0, shift[2] * length)),
                       .back = placement_point(ground, xyz(shift[0] * length, 0, shift[2] * length - back)),
                       .radius = half_width_of(in->figure) + HANGING_ARM * in->figure->scale,
                       .height = height,
                       .walks = walk->travelling,
                       .seat = prop_of(posture->seat)};
}
