/* A character, and a renderer that streams its own animation to it. Every frame is checked for pops. */
#ifndef GESTUS_TESTS_RENDERER_H
#define GESTUS_TESTS_RENDERER_H

#include "tests/unit/scene/sim.h"

#define RIGHT_OF(joint) ((joint) + JOINTS_PER_SIDE)

typedef void Animation(double time, Pose *pose);

/* Stands still, with the arms down and the elbows bent. */
Animation animation_standing;

/* Sways, bends and twists, and turns the head from side to side. */
Animation animation_swaying;

typedef struct {
    Sim *sim;
    Animation *animation; /* NULL sends nothing */
    int every;            /* ticks between samples */
    uint64_t joints;      /* those that it sends; the root goes with the hips */
    bool may_pop;
    int frames; /* in a row */
    double time;
    Pose base, poses[3]; /* the animation now; the frames, newest first */
    Placement base_joints[JOINT_COUNT], joints_at[3][JOINT_COUNT];
} Renderer;

/* `config` is as for sim_create. A character that is not `alive` is still. */
Renderer *renderer_create(const char *config, Animation *animation, bool alive);
void renderer_destroy(Renderer *renderer);
void renderer_step(Renderer *renderer);

/* Steps once, and says whether that frame is before `time`. */
bool renderer_until(Renderer *renderer, double time);
void renderer_run_to(Renderer *renderer, double time);

/* Lays the members over the character's `coexistence` settings. */
void renderer_set(Renderer *renderer, const char *members);
bool renderer_is_frozen(const Renderer *renderer);

versors turned_by(float x_degrees, float y_degrees, float z_degrees);
float degrees_apart(versors a, versors b);

/* Degrees by which a joint, or the worst of them, differs from the animation. */
float renderer_off_base(const Renderer *renderer, int joint);
float renderer_worst_off_base(const Renderer *renderer);

/* Degrees between the joint's +Z and the way to the point. */
float renderer_off_target(const Renderer *renderer, int joint, vec3s point);

#endif
