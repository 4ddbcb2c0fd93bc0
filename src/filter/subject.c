/*
 * subject.c
 *	  What a condition is about: a column, or an order-keeping function of one.
 */
#include "postgres.h"

#include <float.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/scansup.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "filter/subject.h"
#include "key/key.h"

#define PLUS(oid, ...) \
	{ \
		oid, ZM_EITHER_ARGUMENT, false, \
		{ \
			__VA_ARGS__ \
		} \
	}
#define MINUS(oid, ...) \
	{ \
		oid, 0, true, \
		{ \
			__VA_ARGS__ \
		} \
	}
#define OF_FIRST(oid, ...) \
	{ \
		oid, 0, false, \
		{ \
			__VA_ARGS__ \
		} \
	}
#define OF_SECOND(oid, ...) \
	{ \
		oid, 1, false, \
		{ \
			__VA_ARGS__ \
		} \
	}

#define ADD_INTERVAL ZM_DO_ADD_CALENDAR, ZM_DO_ADD_TIME
#define ADD_INTERVAL_TZ \
	ZM_DO_TO_LOCAL, ZM_DO_ADD_CALENDAR, ZM_DO_TO_UTC, ZM_DO_ADD_TIME

const ZmFunction zm_functions[] = {
	OF_FIRST(F_INT4_INT2, ZM_DO_NOTHING),
	OF_FIRST(F_INT8_INT2, ZM_DO_NOTHING),
	OF_FIRST(F_INT8_INT4, ZM_DO_NOTHING),
	OF_FIRST(F_FLOAT8_FLOAT4, ZM_DO_NOTHING),
	OF_FIRST(F_NUMERIC_INT2, ZM_DO_TO_NUMERIC),
	OF_FIRST(F_NUMERIC_INT4, ZM_DO_TO_NUMERIC),
	OF_FIRST(F_NUMERIC_INT8, ZM_DO_TO_NUMERIC),
	OF_FIRST(F_FLOAT8_INT2, ZM_DO_TO_FLOAT),
	OF_FIRST(F_FLOAT8_INT4, ZM_DO_TO_FLOAT),
	OF_FIRST(F_FLOAT8_INT8, ZM_DO_TO_FLOAT),
	OF_FIRST(F_DATE_TIMESTAMP, ZM_DO_TO_DATE),
	OF_FIRST(F_DATE_TIMESTAMPTZ, ZM_DO_TO_LOCAL, ZM_DO_TO_DATE),
	OF_FIRST(F_TIMESTAMP_DATE, ZM_DO_FROM_DATE),
	OF_FIRST(F_TIMESTAMP_TIMESTAMPTZ, ZM_DO_TO_LOCAL),
	OF_FIRST(F_TIMESTAMPTZ_DATE, ZM_DO_FROM_DATE, ZM_DO_TO_UTC),
	OF_FIRST(F_TIMESTAMPTZ_TIMESTAMP, ZM_DO_TO_UTC),

	PLUS(F_INT2PL, ZM_DO_ADD),
	PLUS(F_INT24PL, ZM_DO_ADD),
	PLUS(F_INT28PL, ZM_DO_ADD),
	PLUS(F_INT42PL, ZM_DO_ADD),
	PLUS(F_INT4PL, ZM_DO_ADD),
	PLUS(F_INT48PL, ZM_DO_ADD),
	PLUS(F_INT82PL, ZM_DO_ADD),
	PLUS(F_INT84PL, ZM_DO_ADD),
	PLUS(F_INT8PL, ZM_DO_ADD),
	MINUS(F_INT2MI, ZM_DO_ADD),
	MINUS(F_INT24MI, ZM_DO_ADD),
	MINUS(F_INT28MI, ZM_DO_ADD),
	MINUS(F_INT42MI, ZM_DO_ADD),
	MINUS(F_INT4MI, ZM_DO_ADD),
	MINUS(F_INT48MI, ZM_DO_ADD),
	MINUS(F_INT82MI, ZM_DO_ADD),
	MINUS(F_INT84MI, ZM_DO_ADD),
	MINUS(F_INT8MI, ZM_DO_ADD),
	PLUS(F_FLOAT4PL, ZM_DO_ADD_FLOAT, ZM_DO_TO_FLOAT4),
	PLUS(F_FLOAT48PL, ZM_DO_ADD_FLOAT),
	PLUS(F_FLOAT84PL, ZM_DO_ADD_FLOAT),
	PLUS(F_FLOAT8PL, ZM_DO_ADD_FLOAT),
	MINUS(F_FLOAT4MI, ZM_DO_ADD_FLOAT, ZM_DO_TO_FLOAT4),
	MINUS(F_FLOAT48MI, ZM_DO_ADD_FLOAT),
	MINUS(F_FLOAT84MI, ZM_DO_ADD_FLOAT),
	MINUS(F_FLOAT8MI, ZM_DO_ADD_FLOAT),
	PLUS(F_NUMERIC_ADD, ZM_DO_ADD_NUMERIC),
	MINUS(F_NUMERIC_SUB, ZM_DO_ADD_NUMERIC),
	OF_FIRST(F_DATE_PLI, ZM_DO_ADD_DAYS),
	MINUS(F_DATE_MII, ZM_DO_ADD_DAYS),
	OF_FIRST(F_DATE_PL_INTERVAL, ZM_DO_FROM_DATE, ADD_INTERVAL),
	MINUS(F_DATE_MI_INTERVAL, ZM_DO_FROM_DATE, ADD_INTERVAL),
	OF_FIRST(F_TIMESTAMP_PL_INTERVAL, ADD_INTERVAL),
	MINUS(F_TIMESTAMP_MI_INTERVAL, ADD_INTERVAL),
	OF_FIRST(F_TIMESTAMPTZ_PL_INTERVAL, ADD_INTERVAL_TZ),
	MINUS(F_TIMESTAMPTZ_MI_INTERVAL, ADD_INTERVAL_TZ),

	OF_SECOND(F_DATE_TRUNC_TEXT_TIMESTAMP, ZM_DO_TRUNCATE),
	OF_SECOND(F_DATE_TRUNC_TEXT_TIMESTAMPTZ, ZM_DO_TO_LOCAL, ZM_DO_TRUNCATE,
			  ZM_DO_TO_UTC),
	OF_SECOND(F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, ZM_DO_BIN),
	OF_SECOND(F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, ZM_DO_BIN),
	OF_SECOND(F_EXTRACT_TEXT_DATE, ZM_DO_YEAR, ZM_DO_TO_NUMERIC),
	OF_SECOND(F_EXTRACT_TEXT_TIMESTAMP, ZM_DO_TO_DATE, ZM_DO_YEAR,
			  ZM_DO_TO_NUMERIC),
	OF_SECOND(F_EXTRACT_TEXT_TIMESTAMPTZ, ZM_DO_TO_LOCAL, ZM_DO_TO_DATE,
			  ZM_DO_YEAR, ZM_DO_TO_NUMERIC),
	OF_SECOND(F_DATE_PART_TEXT_TIMESTAMP, ZM_DO_TO_DATE, ZM_DO_YEAR,
			  ZM_DO_TO_FLOAT),
	OF_SECOND(F_DATE_PART_TEXT_TIMESTAMPTZ, ZM_DO_TO_LOCAL, ZM_DO_TO_DATE,
			  ZM_DO_YEAR, ZM_DO_TO_FLOAT),
};

const int zm_nfunctions = lengthof(zm_functions);

/* A call's operands, in order */
typedef struct Operands
{
	int sign;
	Oid type; /* of the first */
	Datum values[2];
} Operands;

static const ZmFunction *
function_of(Expr *expr, List **args)
{
	Oid oid;

	if (IsA(expr, FuncExpr))
	{
		oid = ((FuncExpr *) expr)->funcid;
		*args = ((FuncExpr *) expr)->args;
	}
	else if (IsA(expr, OpExpr))
	{
		set_opfuncid((OpExpr *) expr);
		oid = ((OpExpr *) expr)->opfuncid;
		*args = ((OpExpr *) expr)->args;
	}
	else
		return NULL;

	/* The cast from smallint to oid is int4() with another result type. */
	for (int i = 0; i < zm_nfunctions; i++)
	{
		if (zm_functions[i].oid == oid)
			return exprType((Node *) expr) == get_func_rettype(oid) ?
					   &zm_functions[i] :
					   NULL;
	}
	return NULL;
}

/* Leaves room for the two steps that a comparison across types can add. */
static bool
has_room(const ZmSubject *subject)
{
	return subject->nsteps + ZM_MAX_ACTIONS + 2 <= ZM_MAX_STEPS;
}

void
zm_subject_add_step(ZmSubject *subject, ZmStep step)
{
	Assert(subject->nsteps < ZM_MAX_STEPS);
	subject->steps[subject->nsteps++] = step;
}

static int
decode_unit(Datum name)
{
	ZmString text = zm_payload_of(DatumGetPointer(name));
	int unit;

	if (DecodeUnits(0,
					downcase_truncate_identifier(text.data, text.length, false),
					&unit) != UNITS)
		return -1;
	return unit;
}

static ZmStep
truncation_step(int unit)
{
	switch (unit)
	{
		case DTK_MILLISEC:
			return (ZmStep){ZM_STEP_BIN, 1000};
		case DTK_SECOND:
			return (ZmStep){ZM_STEP_BIN, USECS_PER_SEC};
		case DTK_MINUTE:
			return (ZmStep){ZM_STEP_BIN, USECS_PER_MINUTE};
		case DTK_HOUR:
			return (ZmStep){ZM_STEP_BIN, USECS_PER_HOUR};
		case DTK_DAY:
			return (ZmStep){ZM_STEP_BIN, USECS_PER_DAY};
		case DTK_WEEK: /* 2000-01-03 was a Monday */
			return (ZmStep){ZM_STEP_BIN,
							7 * USECS_PER_DAY,
							.origin = 2 * USECS_PER_DAY};
		case DTK_MONTH:
			return (ZmStep){ZM_STEP_MONTHS, 1};
		case DTK_QUARTER:
			return (ZmStep){ZM_STEP_MONTHS, 3};
		case DTK_YEAR:
			return (ZmStep){ZM_STEP_MONTHS, MONTHS_PER_YEAR};
		default:
			return (ZmStep){ZM_STEP_NONE};
	}
}

static ZmStep
interval_step(ZmAction action, const Operands *operands)
{
	const Interval *interval = DatumGetIntervalP(operands->values[0]);
	int64 months = interval->month;
	int64 days = interval->day;
	ZmStep step = {ZM_STEP_SHIFT};

	/* Within about a thousand years, nothing below can overflow. */
	if (llabs(months) > 12000 || llabs(days) > 366000 ||
		interval->time > 366000 * USECS_PER_DAY ||
		interval->time < -366000 * USECS_PER_DAY)
		return (ZmStep){ZM_STEP_NONE};

	if (action == ZM_DO_BIN)
	{
		step = (ZmStep){ZM_STEP_BIN,
						days * USECS_PER_DAY + interval->time,
						.origin = DatumGetTimestamp(operands->values[1])};
		if (months != 0 || step.amount <= 0 ||
			TIMESTAMP_NOT_FINITE(step.origin))
			step.kind = ZM_STEP_NONE;
	}
	else if (action == ZM_DO_ADD_TIME)
		step.amount = operands->sign * interval->time;
	else
	{
		/*
		 * A month is 30.4 days on average, and any run strays little from
		 * that.
		 */
		step.amount = operands->sign *
					  (days * USECS_PER_DAY + months * 2629746 * USECS_PER_SEC);
		step.slack = months != 0 ? 8 * USECS_PER_DAY : 0;
	}
	return step;
}

/* For all of these types, the key of -x is minus the key of x. */
static ZmStep
addition_step(ZmStepKind kind, const Operands *operands, int64 largest)
{
	int64 key = zm_value_of_datum(zm_type_lookup(operands->type)->encoding,
								  operands->values[0])
					.key;

	if (key > largest || key < -largest)
		return (ZmStep){ZM_STEP_NONE};
	return (ZmStep){kind,
					operands->sign * key,
					.slack = kind == ZM_STEP_ADD_NUMERIC};
}

/* Gives ZM_STEP_NONE if the operands are not of a kind that we handle. */
static ZmStep
step_of(ZmAction action, const Operands *operands, const ZmSubject *subject)
{
	bool after_year = subject->nsteps > 0 &&
					  subject->steps[subject->nsteps - 1].kind == ZM_STEP_YEAR;

	switch (action)
	{
		case ZM_DO_ADD:
			return addition_step(ZM_STEP_ADD, operands, PG_INT64_MAX);
		case ZM_DO_ADD_DAYS:
			return addition_step(ZM_STEP_ADD_DAYS, operands, PG_INT64_MAX);
		case ZM_DO_ADD_FLOAT:
			return addition_step(ZM_STEP_ADD_FLOAT,
								 operands,
								 zm_key_of_double(DBL_MAX));
		case ZM_DO_ADD_NUMERIC:
			return addition_step(ZM_STEP_ADD_NUMERIC,
								 operands,
								 ZM_DECIMAL_KEY_INFINITY - 2);
		case ZM_DO_TO_FLOAT4:
			return (ZmStep){ZM_STEP_TO_FLOAT4};
		case ZM_DO_ADD_CALENDAR:
		case ZM_DO_ADD_TIME:
		case ZM_DO_BIN:
			return interval_step(action, operands);
		case ZM_DO_TRUNCATE:
			return truncation_step(decode_unit(operands->values[0]));
		case ZM_DO_YEAR:
			return (ZmStep){decode_unit(operands->values[0]) == DTK_YEAR ?
								ZM_STEP_YEAR :
								ZM_STEP_NONE};
		case ZM_DO_TO_DATE:
			return (ZmStep){ZM_STEP_TO_DATE};
		case ZM_DO_FROM_DATE:
			return (ZmStep){ZM_STEP_FROM_DATE};
		case ZM_DO_TO_NUMERIC:
			return (ZmStep){ZM_STEP_TO_NUMERIC, after_year};
		case ZM_DO_TO_FLOAT:
			return (ZmStep){ZM_STEP_TO_FLOAT, after_year};
		case ZM_DO_TO_LOCAL:
			return (ZmStep){ZM_STEP_TO_LOCAL};
		case ZM_DO_TO_UTC:
			return (ZmStep){ZM_STEP_TO_UTC};
		default:
			return (ZmStep){ZM_STEP_NONE};
	}
}

static bool
parse_call(ZmCompiler *compiler, const ZmFunction *function, List *args,
		   ZmSubject *subject)
{
	Operands operands = {.sign = function->subtracts ? -1 : 1};
	int position = function->argument;
	int count = 0;
	ListCell *cell;

	if (position == ZM_EITHER_ARGUMENT)
		position = zm_is_operand(compiler, linitial(args)) ? 1 : 0;
	if (!zm_subject_parse(compiler, list_nth(args, position), subject) ||
		!has_room(subject))
		return false;

	foreach(cell, args)
	{
		bool isnull = false;

		if (foreach_current_index(cell) == position)
			continue;
		if (!zm_is_operand(compiler, lfirst(cell)))
			return false;
		if (count == 0)
			operands.type = exprType(lfirst(cell));
		subject->bound &= zm_operand_value(compiler,
										   lfirst(cell),
										   &operands.values[count++],
										   &isnull);
		if (isnull)
			return false;
	}

	for (int i = 0;
		 i < ZM_MAX_ACTIONS && function->actions[i] && subject->bound;
		 i++)
	{
		ZmStep step = step_of(function->actions[i], &operands, subject);

		if (step.kind == ZM_STEP_NONE)
			return false;
		zm_subject_add_step(subject, step);
	}
	compiler->computes = true;
	return true;
}

/* A relabelling that changes the order, such as integer to oid, is refused. */
static bool
keeps_keys(RelabelType *relabel)
{
	return zm_types_share_keys(zm_type_lookup(relabel->resulttype),
							   zm_type_lookup(exprType((Node *) relabel->arg)));
}

/* Returns false if the expression is not a subject. */
bool
zm_subject_parse(ZmCompiler *compiler, Expr *expr, ZmSubject *subject)
{
	const ZmFunction *function;
	List *args;

	check_stack_depth();
	if (IsA(expr, Var))
	{
		Var *var = (Var *) expr;

		if ((Index) var->varno != compiler->varno || var->varattno <= 0)
			return false;
		subject->column = var;
		subject->type = subject->column_type = zm_type_lookup(var->vartype);
		subject->bound = true;
		subject->nsteps = 0;
		return subject->type != NULL;
	}

	if (IsA(expr, RelabelType))
		return keeps_keys((RelabelType *) expr) &&
			   zm_subject_parse(compiler, ((RelabelType *) expr)->arg, subject);

	function = function_of(expr, &args);
	if (function == NULL || !parse_call(compiler, function, args, subject))
		return false;
	subject->type = zm_type_lookup(exprType((Node *) expr));
	return true;
}

/* The column's keys for which the subject's key is in this set */
ZmRanges
zm_subject_invert(const ZmSubject *subject, ZmRanges results, bool *inexact)
{
	for (int i = subject->nsteps - 1; i >= 0; i--)
		results = zm_step_invert(&subject->steps[i], &results, inexact);
	return results;
}

/* Is the step's result all that later steps, and core's function, go by? */
static bool
is_faithful(const ZmStep *step)
{
	return step->slack == 0 && step->kind != ZM_STEP_TO_UTC &&
		   step->kind != ZM_STEP_TO_NUMERIC && step->kind != ZM_STEP_TO_FLOAT;
}

/* About how many days a step puts together, or zero */
static double
days_in_bucket(const ZmStep *step)
{
	switch (step->kind)
	{
		case ZM_STEP_BIN:
			return (double) step->amount / USECS_PER_DAY;
		case ZM_STEP_MONTHS:
			return (double) step->amount * DAYS_PER_MONTH;
		case ZM_STEP_TO_DATE:
			return 1;
		case ZM_STEP_YEAR:
			return DAYS_PER_YEAR;
		default:
			return 0;
	}
}

/* About how many keys zm_subject_bucket() puts together, or zero if none */
double
zm_subject_bucket_width(const ZmSubject *subject)
{
	double days = 0;

	for (int i = 0; i < subject->nsteps && is_faithful(&subject->steps[i]); i++)
		days = Max(days, days_in_bucket(&subject->steps[i]));
	return getBaseType(subject->column->vartype) == DATEOID ?
			   days :
			   days * USECS_PER_DAY;
}

/*
 * Keys with the same bucket, and the same zone->offset afterwards, give the
 * subject the same value.  Keep *zone from call to call; it starts out with an
 * empty span and no offset.
 */
int64
zm_subject_bucket(const ZmSubject *subject, int64 key, ZmZoneOffset *zone)
{
	for (int i = 0; i < subject->nsteps && is_faithful(&subject->steps[i]); i++)
	{
		if (subject->steps[i].kind != ZM_STEP_TO_LOCAL)
			key = zm_step_apply(&subject->steps[i], key);
		else if (!TIMESTAMP_NOT_FINITE(key))
		{
			if (!zm_range_contains(zone->during, key))
				*zone = zm_zone_offset_at(key);
			key = zm_timestamp_shift(key, zone->offset);
		}
	}
	return key;
}

/* The Var under any casts that leave keys as they are, or NULL */
Var *
zm_column_under_casts(Expr *expr)
{
	for (;;)
	{
		const ZmFunction *function;
		List *args;

		if (IsA(expr, Var))
			return (Var *) expr;
		if (IsA(expr, RelabelType))
		{
			RelabelType *relabel = (RelabelType *) expr;

			if (!keeps_keys(relabel) &&
				getBaseType(exprType((Node *) relabel->arg)) !=
					relabel->resulttype)
				return NULL;
			expr = relabel->arg;
			continue;
		}
		function = function_of(expr, &args);
		if (function == NULL || function->actions[0] != ZM_DO_NOTHING)
			return NULL;
		expr = linitial(args);
	}
}
