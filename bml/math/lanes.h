/* Four numbers, points or rotations at a time.
 *
 * Only operations that IEEE 754 defines exactly are used, with no estimates and no fused multiply-adds, so every
 * processor gives the same bits. Where there is no SSE2, or with PLAIN_LANES, the compiler picks the instructions. */
#ifndef GESTUS_MATH_LANES_H
#define GESTUS_MATH_LANES_H

#include "bml/math/rotation.h"

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(PLAIN_LANES)
#include <emmintrin.h>
#define SSE_LANES
#endif

/* A call would pass all the lanes through memory. */
#define LANE_INLINE static inline __attribute__((always_inline))

enum { LANES = 4, ALL_LANES = (1 << LANES) - 1 };

typedef float Lanes __attribute__((vector_size(16)));

typedef float UnalignedLanes __attribute__((vector_size(16), aligned(4), may_alias));

/* A comparison gives -1 where it holds, and 0 elsewhere. */
typedef int32_t IntLanes __attribute__((vector_size(16)));

LANE_INLINE Lanes lanes_of(float value)
{
    return (Lanes){value, value, value, value};
}

LANE_INLINE Lanes lanes_load(const float *from)
{
    Lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

LANE_INLINE void lanes_store(float *to, Lanes lanes)
{
    memcpy(to, &lanes, sizeof lanes);
}

/* The number at `index` among several groups. */
LANE_INLINE float lane_at(const Lanes *groups, unsigned index)
{
    return groups[index / LANES][index % LANES];
}

LANE_INLINE Lanes lanes_select(IntLanes where, Lanes then, Lanes otherwise)
{
    return (Lanes)((where & (IntLanes)then) | (~where & (IntLanes)otherwise));
}

/* These two give `b` if either is NaN. */
LANE_INLINE Lanes lanes_min(Lanes a, Lanes b)
{
#ifdef SSE_LANES
    return _mm_min_ps(a, b);
#else
    return lanes_select(a < b, a, b);
#endif
}

LANE_INLINE Lanes lanes_max(Lanes a, Lanes b)
{
#ifdef SSE_LANES
    return _mm_max_ps(a, b);
#else
    return lanes_select(a > b, a, b);
#endif
}

LANE_INLINE Lanes lanes_sqrt(Lanes a)
{
#ifdef SSE_LANES
    return _mm_sqrt_ps(a);
#else
    return (Lanes){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

/* A bit for each lane in which a comparison held. */
LANE_INLINE unsigned lanes_where(IntLanes held)
{
#ifdef SSE_LANES
    return (unsigned)_mm_movemask_ps((Lanes)held);
#else
    return (unsigned)((held[0] & 1) | (held[1] & 2) | (held[2] & 4) | (held[3] & 8));
#endif
}

LANE_INLINE Lanes lanes_abs(Lanes a)
{
    return (Lanes)((IntLanes)a & INT32_MAX);
}

/* Negated where `sign` is negative. */
LANE_INLINE Lanes lanes_flip(Lanes a, Lanes sign)
{
    return (Lanes)((IntLanes)a ^ ((IntLanes)sign & INT32_MIN));
}

/* NaN becomes `low`. */
LANE_INLINE Lanes lanes_clamp(Lanes a, Lanes low, Lanes high)
{
    return lanes_min(lanes_max(a, low), high);
}

LANE_INLINE Lanes lanes_within(Lanes a, Lanes bound)
{
    return lanes_clamp(a, -bound, bound);
}

LANE_INLINE float lanes_least(Lanes a)
{
    a = lanes_min(a, (Lanes){a[2], a[3], a[0], a[1]});
    return lanes_min(a, (Lanes){a[1], a[0], a[3], a[2]})[0];
}

LANE_INLINE float lanes_sum(Lanes a)
{
    a += (Lanes){a[2], a[3], a[0], a[1]};
    return a[0] + a[1];
}

/* Within 3e-7 of atan2f, whose own last bit depends on the C library. The series is Abramowitz and Stegun's 4.4.49. */
LANE_INLINE Lanes lanes_atan2(Lanes y, Lanes x)
{
    Lanes across = lanes_abs(x), up = lanes_abs(y);
    Lanes t = lanes_min(across, up) / lanes_max(lanes_max(across, up), lanes_of(1e-30F)), s = t * t, ss = s * s;
    Lanes even = 1 + ss * (0.1999355085F + ss * (0.1065626393F + ss * (0.0429096138F + ss * 0.0028662257F)));
    Lanes odd = 0.3333314528F + ss * (0.1420889944F + ss * (0.07528964F + ss * 0.0161657367F));
    Lanes angle = t * (even - s * odd);
    angle = lanes_select(up > across, GLM_PI_2f - angle, angle);
    return lanes_flip(lanes_select(x < 0, GLM_PIf - angle, angle), y);
}

LANE_INLINE float arc_tangent(float y, float x)
{
    return lanes_atan2(lanes_of(y), lanes_of(x))[0];
}

/* Of the nearest value from -1 to 1. */
LANE_INLINE float arc_cosine(float cosine)
{
    return arc_tangent(sqrtf(glm_max((1 - cosine) * (1 + cosine), 0)), cosine);
}

/* ---- Points ---- */

typedef struct {
    Lanes x, y, z;
} Points;

LANE_INLINE Points points_of(vec3s point)
{
    return (Points){lanes_of(point.x), lanes_of(point.y), lanes_of(point.z)};
}

LANE_INLINE Points points_gather(vec3s a, vec3s b, vec3s c, vec3s d)
{
    return (Points){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}

LANE_INLINE vec3s points_at(const Points *points, int lane)
{
    return (vec3s){{points->x[lane], points->y[lane], points->z[lane]}};
}

LANE_INLINE void points_set(Points *points, int lane, vec3s point)
{
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
}

LANE_INLINE Points points_add(Points a, Points b)
{
    return (Points){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE Points points_sub(Points a, Points b)
{
    return (Points){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE Points points_scale(Points a, Lanes by)
{
    return (Points){a.x * by, a.y * by, a.z * by};
}

LANE_INLINE Lanes points_dot(Points a, Points b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_INLINE Points points_cross(Points a, Points b)
{
    return (Points){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Zero stays zero. */
LANE_INLINE Points points_unit(Points a)
{
    return points_scale(a, 1 / lanes_sqrt(points_dot(a, a) + 1e-30F));
}

/* ---- Rotations, as unit quaternions ---- */

typedef struct {
    Lanes x, y, z, w;
} Rotations;

LANE_INLINE Rotations rotations_of(versors q)
{
    return (Rotations){lanes_of(q.x), lanes_of(q.y), lanes_of(q.z), lanes_of(q.w)};
}

/* Swaps lanes and components: four quaternions become Rotations, and back. */
LANE_INLINE Rotations rotations_transposed(Lanes a, Lanes b, Lanes c, Lanes d)
{
#ifdef SSE_LANES
    _MM_TRANSPOSE4_PS(a, b, c, d);
    return (Rotations){a, b, c, d};
#else
    return (Rotations){
        {a[0], b[0], c[0], d[0]}, {a[1], b[1], c[1], d[1]}, {a[2], b[2], c[2], d[2]}, {a[3], b[3], c[3], d[3]}};
#endif
}

LANE_INLINE Rotations rotations_gather(const float *a, const float *b, const float *c, const float *d)
{
    return rotations_transposed(lanes_load(a), lanes_load(b), lanes_load(c), lanes_load(d));
}

/* Into every `stride`th of `to`. */
LANE_INLINE void rotations_scatter(Rotations q, versors *to, int stride)
{
    Rotations each = rotations_transposed(q.x, q.y, q.z, q.w);
    lanes_store(to[0].raw, each.x);
    lanes_store(to[stride].raw, each.y);
    lanes_store(to[2 * stride].raw, each.z);
    lanes_store(to[3 * stride].raw, each.w);
}

/* The sine and cosine of half an angle. */
typedef struct {
    Lanes sine, cosine;
} Halves;

/* Of an angle up to 4 radians, from its square. The sine has yet to be multiplied by the angle. */
LANE_INLINE Halves halves_by_square(Lanes square)
{
    Lanes s = square * 0.25F, ss = s * s;
    return (Halves){(0.5F + s * (-1 / 12.F)) +
                        ss * ((1 / 240.F + s * (-1 / 10080.F)) + ss * (1 / 725760.F + s * (-1 / 79833600.F))),
                    (1 + s * (-1 / 2.F)) +
                        ss * ((1 / 24.F + s * (-1 / 720.F)) + ss * (1 / 40320.F + s * (-1 / 3700000.F)))};
}

LANE_INLINE Halves halves_of(Lanes angle)
{
    Halves halves = halves_by_square(angle * angle);
    return (Halves){halves.sine * angle, halves.cosine};
}

/* From rotation vectors no longer than 4 radians. */
LANE_INLINE Rotations rotations_by(Points turn)
{
    Halves halves = halves_by_square(points_dot(turn, turn));
    return (Rotations){turn.x * halves.sine, turn.y * halves.sine, turn.z * halves.sine, halves.cosine};
}

LANE_INLINE Rotations rotations_inverse(Rotations q)
{
    return (Rotations){-q.x, -q.y, -q.z, q.w};
}

LANE_INLINE Rotations rotations_mul(Rotations a, Rotations b)
{
    return (Rotations){
        (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y), (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
        (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x), (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

LANE_INLINE Points rotations_apply(Rotations q, Points v)
{
    Points axis = {q.x, q.y, q.z}, twice = points_cross(axis, v);
    twice = points_add(twice, twice);
    return points_add(points_add(v, points_scale(twice, q.w)), points_cross(axis, twice));
}

#endif
