/*
 * subject.h
 *	  What a condition is about: a column, or an order-keeping function of one.
 */
#ifndef ZM_SUBJECT_H
#define ZM_SUBJECT_H

#include "filter/operand.h"
#include "filter/step.h"
#include "key/type.h"

#define ZM_MAX_STEPS 16

typedef struct ZmSubject
{
	Var *column;
	const ZmType *column_type;
	const ZmType *type; /* of the result */
	bool bound;			/* the steps have their operands' values */
	int nsteps;
	ZmStep steps[ZM_MAX_STEPS]; /* the innermost first */
} ZmSubject;

/* What a built-in function does to a key, as a sequence of these */
typedef enum ZmAction
{
	ZM_DO_NOTHING,
	ZM_DO_ADD,
	ZM_DO_ADD_DAYS,
	ZM_DO_ADD_FLOAT,
	ZM_DO_ADD_NUMERIC,
	ZM_DO_ADD_CALENDAR, /* an interval's months and days */
	ZM_DO_ADD_TIME,		/* and the rest of it */
	ZM_DO_TRUNCATE,
	ZM_DO_BIN,
	ZM_DO_YEAR,
	ZM_DO_TO_DATE,
	ZM_DO_FROM_DATE,
	ZM_DO_TO_NUMERIC,
	ZM_DO_TO_FLOAT,
	ZM_DO_TO_FLOAT4,
	ZM_DO_TO_LOCAL,
	ZM_DO_TO_UTC
} ZmAction;

#define ZM_EITHER_ARGUMENT (-1)
#define ZM_MAX_ACTIONS 4

typedef struct ZmFunction
{
	Oid oid;
	int argument; /* which one is the subject; the others are operands */
	bool subtracts;
	uint8 actions[ZM_MAX_ACTIONS];
} ZmFunction;

extern const ZmFunction zm_functions[];
extern const int zm_nfunctions;

extern bool zm_subject_parse(ZmCompiler *compiler, Expr *expr,
							 ZmSubject *subject);
extern void zm_subject_add_step(ZmSubject *subject, ZmStep step);
extern ZmRanges zm_subject_invert(const ZmSubject *subject, ZmRanges results,
								  bool *inexact);
extern double zm_subject_bucket_width(const ZmSubject *subject);
extern int64 zm_subject_bucket(const ZmSubject *subject, int64 key,
							   ZmZoneOffset *zone);
extern Var *zm_column_under_casts(Expr *expr);

#endif
