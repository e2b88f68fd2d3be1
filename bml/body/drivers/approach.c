#include "bml/body/drivers/approach.h"

#include <string.h>

void approach_divide(const BodyAct *act, const double *times, double *of_walk, double *of_act)
{
    const BodyAct *walk = act->approach;
    const Route *route = walk->route;
    double end = isfinite(times[1]) ? fmax(times[1] - route->after, times[0]) : times[0] + walk->phases[0];
    if (route->arrived)
        end = fmin(walk->times[AT_END], times[1]);
    else if (route->survey.outcome == SURVEY_NEEDLESS)
        end = times[0];
    memcpy(of_act, times, (act_sync_of(act, AT_END) + 1) * sizeof *times);
    of_walk[0] = times[0];
    of_act[0] = of_walk[1] = end;
}

Needs approach_plan(const Forecast *forecast, BodyAct *act, const double *times, Planner *plan)
{
    BodyAct *walk = act->approach;
    Route *route = walk->route;
    Needs walking = walk_plan(forecast, walk);
    double of_walk[2], of_act[SYNC_POINTS], unknown[SYNC_POINTS] = {[AT_START] = forecast->time, [AT_END] = INFINITY};
    Forecast there = *forecast;
    walk_add_to_forecast(&there, walk, unknown);
    there.walks_until = forecast->walks_until;
    forecast_advance(&there, forecast->time + walk->phases[0]);
    approach_divide(act, times, of_walk, of_act);
    Needs needs = plan(&there, act, of_act);

    route->after = act->phases[0];
    memcpy(route->phases, act->phases, sizeof route->phases);
    route->phases[0] += walk->phases[0];
    if (route->survey.outcome == SURVEY_NEEDLESS)
        return needs;
    return (Needs){needs.arrival, walking.least + fmax(needs.least, route->after),
                   isfinite(needs.most) ? walking.most + route->after : INFINITY,
                   fmax(needs.earliest_start, forecast->walks_until)};
}

Setback approach_setback(const Walk *walk, const Inputs *in, BodyAct *act)
{
    Route *route = act->approach->route;
    if (route->arrived || in->clock < act->approach->times[AT_START])
        return (Setback){0};
    Setback setback = walk_setback(walk, in, act->approach);
    if (setback.kind == SETBACK_LATE) {
        setback.sync = 1;
        setback.time += route->after;
    }
    route->arrived = setback.kind == SETBACK_NONE && clock_about_to_pass(in, act->approach->times[AT_END]);
    return setback;
}
