/*
 * step.h
 *	  Functions from key to key that keep order, or nearly so.
 */
#ifndef ZM_STEP_H
#define ZM_STEP_H

#include "key/ranges.h"

typedef enum ZmStepKind
{
	ZM_STEP_NONE,
	ZM_STEP_ADD,		 /* integer + amount */
	ZM_STEP_ADD_DAYS,	 /* date + amount */
	ZM_STEP_ADD_FLOAT,	 /* float + the one whose key is amount */
	ZM_STEP_ADD_NUMERIC, /* the same for numeric; always has slack */
	ZM_STEP_SHIFT,		 /* timestamp + amount, give or take slack */
	ZM_STEP_BIN,		 /* timestamp, down to origin + a multiple of amount */
	ZM_STEP_MONTHS,		 /* timestamp, down to a multiple of amount months */
	ZM_STEP_TO_DATE,	 /* from timestamp */
	ZM_STEP_FROM_DATE,	 /* to timestamp */
	ZM_STEP_YEAR,		 /* from date */
	ZM_STEP_TO_NUMERIC,	 /* from integer; if amount is set, keeps infinities */
	ZM_STEP_TO_FLOAT,	 /* the same */
	ZM_STEP_TO_FLOAT4,	 /* from double precision */
	ZM_STEP_TO_LOCAL,	 /* timestamptz to timestamp, in the session's zone */
	ZM_STEP_TO_UTC		 /* and back */
} ZmStepKind;

typedef struct ZmStep
{
	ZmStepKind kind;
	int64 amount;
	int64 slack;
	int64 origin;
} ZmStep;

/* A span of time over which the session's zone keeps one offset */
typedef struct ZmZoneOffset
{
	ZmRange during;
	int64 offset; /* local time minus UTC */
} ZmZoneOffset;

extern int64 zm_step_apply(const ZmStep *step, int64 key);
extern ZmRanges zm_step_invert(const ZmStep *step, const ZmRanges *results,
							   bool *inexact);
extern ZmZoneOffset zm_zone_offset_at(int64 instant);
extern int64 zm_timestamp_shift(int64 timestamp, int64 amount);

#endif
