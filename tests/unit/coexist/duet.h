/* A character, and a renderer that streams its own animation to it. Every frame is checked for pops. */
#ifndef GESTUS_TESTS_DUET_H
#define GESTUS_TESTS_DUET_H

#include "tests/unit/scene/show.h"

#define RIGHT_OF(joint) ((joint) + JOINTS_PER_SIDE)

typedef void Animation(double time, Pose *pose);

/* Stands still, with the arms down and the elbows bent. */
Animation animation_standing;

/* Sways, bends and twists, and turns the head from side to side. */
Animation animation_swaying;

typedef struct {
    Show *show;
    Animation *animation; /* NULL sends nothing */
    int every;            /* ticks between samples */
    uint64_t joints;      /* those that it sends; the root goes with the hips */
    bool may_pop;
    int frames; /* in a row */
    double time;
    Pose base, poses[3]; /* the animation now; the frames, newest first */
    Placement base_joints[JOINT_COUNT], joints_at[3][JOINT_COUNT];
} Duet;

/* `config` is as for show_create. A character that is not `alive` is still. */
Duet *duet_create(const char *config, Animation *animation, bool alive);
void duet_destroy(Duet *duet);
void duet_step(Duet *duet);

/* Steps once, and says whether that frame is before `time`. */
bool duet_until(Duet *duet, double time);
void duet_run_to(Duet *duet, double time);

/* Lays the members over the character's `coexistence` settings. */
void duet_set(Duet *duet, const char *members);
bool duet_is_frozen(const Duet *duet);

versors turned_by(float x_degrees, float y_degrees, float z_degrees);
float degrees_apart(versors a, versors b);

/* Degrees by which a joint, or the worst of them, differs from the animation. */
float duet_off_base(const Duet *duet, int joint);
float duet_worst_off_base(const Duet *duet);

/* Degrees between the joint's +Z and the way to the point. */
float duet_off_target(const Duet *duet, int joint, vec3s point);

#endif
