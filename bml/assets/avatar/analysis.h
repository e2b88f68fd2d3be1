/* Private: an avatar's file while it is analysed. Each stage fills in its part, in this order. */
#ifndef GESTUS_ASSETS_AVATAR_ANALYSIS_H
#define GESTUS_ASSETS_AVATAR_ANALYSIS_H

#include "bml/assets/avatar/avatar.h"
#include "bml/assets/avatar/look_at.h"
#include "bml/assets/avatar/physique.h"
#include "bml/assets/clip/gltf.h"

enum { NO_JOINT = -1, MOST_BINDS = 4096, LONGEST_AVATAR_NAME = 255, MOST_NOTES = 32, LONGEST_NOTE = 8000 };

enum { DESCRIPTION_VERSION = 1, MOST_JAW_DEGREES = 45 };

typedef enum { FORMAT_GLB, FORMAT_VRM0, FORMAT_VRM1 } AvatarFormat;

/* What shows speech, and what shows gaze. */
typedef enum { MOUTH_NONE, MOUTH_ARKIT, MOUTH_VISEMES, MOUTH_VOWELS, MOUTH_JAW_BONE } MouthKind;
typedef enum { EYES_NONE, EYES_BONES, EYES_SHAPES, EYES_LOOK_AT } EyesKind;

extern const char *const AVATAR_FORMATS[], *const AVATAR_MOUTHS[], *const AVATAR_EYES[];

/* What is known of a node of the take. */
typedef struct {
    int index;       /* in the file */
    Transform world; /* at rest, in the file's space */
    bool is_skin_joint, has_weights, has_mesh;
    bool carries;  /* it, or one under it, moves vertices */
    bool is_loose; /* hair or cloth, which is no measure of the body */
    int parent;    /* once the tree is mended */
    int joint;     /* the one that it moves with, or NO_JOINT */
} Node;

typedef struct {
    vec3s position; /* in the file's space; once the avatar stands, in ours */
    int node;       /* that has the most weight in it */
} Vertex;

typedef struct {
    int corners[3];
} Triangle;

/* A primitive's vertices. */
typedef struct {
    int mesh;
    const cJSON *primitive;
    size_t first, count;
} Patch;

/* A morph target, or a VRM's expression, for which `mesh` is -1. */
typedef struct {
    const char *name;
    int mesh, index;
    const cJSON *expression; /* or NULL */
} Morph;

/* A shape of ours moves a morph. */
typedef struct {
    const char *shape;
    size_t morph;
    float weight;
    int rank;
} Bind;

/* Of two guesses for a shape, the lower rank wins. */
enum { RANK_GIVEN, RANK_EXPRESSION, RANK_EXACT, RANK_ALIAS, RANK_NONE };

typedef struct {
    const JsonAt *map;
    DracoDecoder *decode_draco;
    Problem *problem;
    Gltf gltf;
    Take take; /* its arena holds all but the lists */
    int *places;
    Node *nodes;
    AvatarFormat format;
    const cJSON *vrm; /* the extension */
    LIST(const char *) notes;

    /* skin.c */
    LIST(Vertex) vertices;
    LIST(Triangle) triangles;
    LIST(Patch) patches;

    /* stance.c: our space is the file's, turned, scaled and then moved. */
    versors turn;
    float scale;
    vec3s shift;
    versors bends[JOINT_COUNT]; /* from rest in the file's space to the T-pose in ours */
    vec3s joints[JOINT_COUNT];
    vec3s hips_node; /* from the hips joint */
    Physique physique;

    /* morphs.c and shapes.c */
    LIST(Morph) morphs;
    long footprints_left; /* vertices that may yet be visited for them, which bounds the work on a file of repeats */
    LIST(Bind) binds;
    MouthKind mouth;
    EyesKind eyes;
    LookAt look_at; /* it counts if `eyes` says so */
} Analysis;

static inline bool analysis_has(const Analysis *analysis, int joint)
{
    return analysis->take.bones[joint] != NO_NODE;
}

/* In the file's space. */
static inline vec3s analysis_rest_place(const Analysis *analysis, int joint)
{
    return analysis->nodes[analysis->take.bones[joint]].world.position;
}

/* False for a half-body avatar, whose hands float. */
static inline bool analysis_has_arms(const Analysis *analysis)
{
    return analysis_has(analysis, JOINT_UPPER_ARM);
}

/* The nearest joint above that the avatar has, or NO_JOINT. */
static inline int analysis_joint_above(const Analysis *analysis, int joint)
{
    do
        joint = joint_parent(joint);
    while (joint >= 0 && !analysis_has(analysis, joint));
    return joint;
}

/* ---- notes.c: what could not be mapped ---- */

void analysis_note(Analysis *analysis, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reads "<opening>: a, b, c."; nothing is noted if there are no names. */
void analysis_note_names(Analysis *analysis, const char *opening, const char *const *names, size_t count);

/* A copy that is cut to LONGEST_AVATAR_NAME bytes of whole characters. */
const char *analysis_name(Analysis *analysis, const char *name);

/* ---- skin.c ---- */

bool analysis_skin(Analysis *analysis);

/* ---- bones.c and tree.c ---- */

/* Fills in `take.bones`. */
bool analysis_bones(Analysis *analysis);

/* Gives each node its `parent` and `joint`, so that every bone hangs from the joint above it. */
bool analysis_tree(Analysis *analysis);

/* ---- stance.c ---- */

bool analysis_stance(Analysis *analysis);

/* A node's rotation in our space, in the T-pose; for NO_NODE, that of the file's space. */
versors analysis_rotation(const Analysis *analysis, int node);

/* Where a skeleton has a joint in the T-pose. */
vec3s reference_place(const Skeleton *reference, int joint);

/* ---- half_body.c ---- */

/* Whether the joint is of an arm that the avatar lacks, from the shoulder to the hand. */
bool half_body_lends(const Analysis *analysis, int joint);

/* From the head to where the joint belongs, in our axes and the file's units. */
vec3s half_body_offset(const Analysis *analysis, const Skeleton *reference, int joint);

/* In the file's space, with the lent arms in the T-pose, and each hand moved to its wrist but not turned. */
vec3s half_body_rest_place(const Analysis *analysis, const Skeleton *reference, int joint);

/* The turn, in the file's space, after which a hand points along its arm with the palm down. */
versors half_body_hand_turn(const Analysis *analysis, const Skeleton *reference, Side side);

/* Moves the hips joint off its node, if that is not where the hips of such a body would be. */
void half_body_place_hips(Analysis *analysis, const Skeleton *reference);

/* ---- morphs.c ---- */

bool analysis_morphs(Analysis *analysis);

/* Where morphs act: the sums of the vertices that they move, weighted by the square of how far. */
typedef struct {
    vec3s place;
    float weight, on_eyeballs;
} MorphExtent;

void analysis_add_footprint(Analysis *analysis, const Morph *morph, MorphExtent *footprint);

/* ---- shape_names.c ---- */

typedef struct {
    const char *shapes[2]; /* the second is NULL unless one morph stands for a pair */
    int rank;
} ShapeGuess;

ShapeGuess shape_guess(const char *name);

/* Lower-case letters and digits, and all that is not ASCII, up to the size of `out`. */
void name_squash(const char *name, char *out, size_t size);

/* ---- shapes.c ---- */

bool analysis_shapes(Analysis *analysis);

/* The middle of what the first of these shapes that is bound moves. False if none moves anything. */
bool analysis_locate_shape(Analysis *analysis, const char *const *shapes, vec3s *place);

/* ---- expressions.c ---- */

enum { MOST_RULED_EXPRESSIONS = 512 };

void analysis_write_expressions(const Analysis *analysis, cJSON *description);

/* Fills in `ruled`. An override of the gaze counts only where expressions show that. */
void avatar_read_expressions(const JsonAt *description, bool looks_by_expression, Avatar *avatar);

/* ---- measure.c and girth.c ---- */

#define ON_BOTH_SIDES(left_joint) (CLIP_JOINT(left_joint) | CLIP_JOINT(joint_on(SIDE_RIGHT, left_joint)))
#define HEAD (CLIP_JOINTS(JOINT_HEAD, JOINT_JAW) | ON_BOTH_SIDES(JOINT_EYE))

void analysis_measure(Analysis *analysis);

/* Needs the head measured. `scale` is the trunk's, against the reference build's. */
void analysis_girths(Analysis *analysis, float scale);

/* Where a triangle crosses a height. False if it does not, or if it does not mostly belong to the parts. */
bool analysis_cut_triangle(const Analysis *analysis, const Triangle *triangle, ClipJoints parts, float height,
                           vec3s ends[2]);
bool analysis_belongs(const Analysis *analysis, const Vertex *vertex, ClipJoints parts);

#endif
