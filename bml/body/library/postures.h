/* A stance with pieces of poses laid over it, and what that makes of the trunk and arms. */
#ifndef GESTUS_BODY_LIBRARY_POSTURES_H
#define GESTUS_BODY_LIBRARY_POSTURES_H

#include "bml/body/library/config.h"

#define SLOT_BIT(slot) (1U << (slot))
enum {
    ARM_BITS = 3U << SLOT_ARM,
    LEG_BITS = 3U << SLOT_LEG,
    POSE_BITS = SLOT_BIT(SLOT_COUNT) - 1 - SLOT_BIT(SLOT_STANCE)
};

/* Seconds that a change of pose takes by nature. */
#define POSE_SECONDS 1.0F

enum {
    POSTURE_DROP,
    POSTURE_BACK,
    POSTURE_LYING,
    POSTURE_TORSO,
    POSTURE_HEAD = POSTURE_TORSO + 3,
    POSTURE_SHIFT = POSTURE_HEAD + HEAD_CHANNELS, /* left, up and forward, of the whole body onto its seat */
    POSTURE_CHANNELS = POSTURE_SHIFT + 3
};

/* Leg lengths by which a seat may be higher than usual before the feet leave the floor. */
#define HANGING_FEET 0.07F

extern const float POSTURE_AGILITY[MOST_CHANNELS];

typedef struct {
    bool found;
    float top;       /* its height in the scene */
    float over_edge; /* metres from its near edge to the palm */
} TableRest;

/* A stance, and the pieces of poses that are laid over it. Their names are not to be read. */
typedef struct {
    Attitude stance, pose;
    unsigned slots;               /* those that it sets */
    uint64_t serials[SLOT_COUNT]; /* of the act that each came from */
    PropRef seat;                 /* goes with the stance */
    vec3s shift;                  /* 0 until it is fitted to that */
    TableRest tables[SIDE_COUNT]; /* that the stance's hands have been fitted to */
} PostureMix;

/* False, with the problem set, if a name is unknown. */
bool posture_add_part(const BodyConfig *config, const PosturePart *part, PostureMix *mix, Problem *problem);

/* `serial` is that of the act which `top` belongs to. */
void posture_lay_over(PostureMix *mix, const PostureMix *top, unsigned slots, uint64_t serial);
void posture_leave_seat(const BodyConfig *config, PostureMix *mix);
void posture_stand_up(const BodyConfig *config, PostureMix *resting);

/* The posture's channels, and an arm's. */
Key posture_goal(const PostureMix *mix);
Key posture_arm_rest(const Figure *figure, const PostureMix *mix, const Key *goal, Side side);

/* The seconds in which a body would stand up from that goal. */
float posture_rising_seconds(const BodyConfig *config, const Key *goal);

#endif
