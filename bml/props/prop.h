/* The things in a scene that have a shape. The scene owns and changes them; bodies only read them. Metres and radians.
 */
#ifndef GESTUS_PROPS_PROP_H
#define GESTUS_PROPS_PROP_H

#include "bml/base/base.h"
#include "bml/rig/rig.h"

typedef enum { PROP_BOX, PROP_CYLINDER, PROP_SPHERE, PROP_CHAIR, PROP_TABLE } PropShape;

/* In that order; NULL-terminated. */
extern const char *const PROP_SHAPES[];

enum { LONGEST_MODEL = 2048, MOST_PROP_PARTS = 6 };
#define SMALLEST_PROP 0.005F
#define LARGEST_PROP 100.0F

/* It stays at one address while the scene lasts, but once it is removed another prop may take its place. */
typedef struct Prop {
    Placement at; /* in the scene, now: its centre, or the floor under a chair or table. Upright, unless it is held. */
    float radius; /* of a sphere about `at` that holds all of it */
    PropShape shape;
    vec3s size;                /* width, height and depth; the height of a chair is that of its seat */
    float yaw;                 /* a chair's sitter faces as a character of this yaw does */
    const struct Body *holder; /* or NULL */
    Side hand;
    Placement grip;             /* in the holder's hand joint */
    uint64_t serial;            /* 0 once it is removed */
    struct Target *target;      /* the scene's own */
    char *name, *model, *color; /* the last two may be NULL */
} Prop;

typedef struct {
    Prop **items; /* those that are in the scene, oldest first */
    size_t count, capacity;
    uint64_t version; /* changes whenever one comes, goes, is changed, picked up or put down; not as it is carried */
} Props;

/* How to keep a prop from one step to the next. Zeroed is none. */
typedef struct {
    const Prop *prop;
    uint64_t serial;
} PropRef;

static inline PropRef prop_ref(const Prop *prop)
{
    return (PropRef){prop, prop != NULL ? prop->serial : 0};
}

/* NULL once it has been removed. */
static inline const Prop *prop_of(PropRef ref)
{
    return ref.prop != NULL && ref.prop->serial == ref.serial ? ref.prop : NULL;
}

static inline bool prop_is_furniture(const Prop *prop)
{
    return prop->shape == PROP_CHAIR || prop->shape == PROP_TABLE;
}

/* ---- geometry.c ---- */

/* In a prop's own frame. */
typedef struct {
    vec3s centre, size;
} PropBox;

/* The boxes that a chair or table is made of: the seat or top first, then a chair's back, then the legs. 0 for any
 * other shape. */
int prop_parts(const Prop *prop, PropBox parts[MOST_PROP_PARTS]);

/* The least box that holds all of it. */
PropBox prop_bounds(const Prop *prop);

/* The middle of a seat, or of any other prop's top, in the scene. */
vec3s prop_top(const Prop *prop);

/* Where it is as a target: its centre, or the top of a chair or table. */
vec3s prop_focus(const Prop *prop);

/* From a point in the scene to the surface, negative inside. `outward`, a unit vector in the scene, may be NULL. */
float prop_distance(const Prop *prop, vec3s point, vec3s *outward);

/* Whether a point lies over or under its top or seat, at least `margin` from the edge. */
bool prop_covers(const Prop *prop, vec3s point, float margin);

/* ---- support.c. Held props do not count. ---- */

/* The height of the highest top that a point is over, as for prop_covers, or else `floor`. `but` may be NULL. */
float props_support(const Props *props, vec3s point, float margin, float floor, const Prop *but);

/* The point of a top or seat that is nearest to `point`, and `margin` from its edge. */
vec3s prop_spot_near(const Prop *surface, vec3s point, float margin);

/* Where on a surface there is room for `thing`, near a point. With no surface, it is at the height of that point. */
bool props_find_spot(const Props *props, const Prop *surface, const Prop *thing, vec3s near, vec3s *spot);

/* ---- change.c ---- */

/* A `prop` command, or an entry of "props". What it leaves out stays as it is. */
typedef struct {
    int shape;                  /* or -1 */
    float size[3], position[3]; /* the first of each is NAN if absent */
    float yaw;                  /* degrees, or NAN */
    const char *model, *color;  /* the document's; NULL if absent, and "" for none */
    bool remove;
} PropChange;

/* Reads the members that it knows, and leaves the others to the caller. */
bool prop_change_read(const JsonAt *at, float farthest, PropChange *change);

/* Gives what it leaves out the value that a new prop has, but for the position. */
void prop_change_complete(PropChange *change);

/* A zeroed prop is a new one, which gets the usual size of its shape; so does one whose shape changes. */
void prop_change_apply(const PropChange *change, Prop *prop);

/* Appends the members that prop_change_read takes, each after a comma. A held prop is written where it is now. */
void prop_print(const Prop *prop, Text *out);

#endif
