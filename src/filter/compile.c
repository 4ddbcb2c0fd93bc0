/*
 * compile.c
 *	  From a condition to a test.
 *
 * The test passes every row for which the condition is true.  NOT and the IS
 * tests are pushed down to the leaves as a ZmSense, so a leaf that cannot be
 * used simply passes everything.
 *
 * The planner compiles a condition to learn what it is good for and what it
 * will skip.  The executor compiles it again, with the operands' real values.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rangetypes.h"

#include "filter/compile.h"
#include "filter/pattern.h"

/* Deeper conditions go to the executor, which bounds our use of the stack. */
#define MAX_DEPTH 100

const Oid zm_range_functions[2] = {F_ELEM_CONTAINED_BY_RANGE,
								   F_RANGE_CONTAINS_ELEM};

static ZmTest *compile(ZmCompiler *compiler, Expr *expr, ZmSense sense,
					   int depth);

static ZmTest *
give_up(ZmCompiler *compiler, const char *reason)
{
	compiler->unusable = reason;
	return zm_test_constant(true);
}

/* The AND of some conditions is the OR of their tests if it is negated. */
static ZmTest *
join_tests(bool is_and, ZmSense sense, List *tests)
{
	return zm_test_combine(is_and != sense.negated ? ZM_TEST_AND : ZM_TEST_OR,
						   tests);
}

/*
 * Returns why "expr" and "operand" are not a subject and an operand, or NULL.
 */
static const char *
parse_sides(ZmCompiler *compiler, Expr *expr, Expr *operand, ZmSubject *subject)
{
	Var *var;

	if (operand != NULL && !zm_is_operand(compiler, operand))
		return "operand differs from row to row";
	if (zm_subject_parse(compiler, expr, subject))
		return NULL;

	var = zm_column_under_casts(expr);
	if (var != NULL && var->varattno > 0 &&
		zm_type_lookup(var->vartype) == NULL)
		return "column is not mapped";
	return "expression is not a column or a supported function of one";
}

/*
 * Note the column, and evaluate the operand.  False if there is no value yet.
 */
static bool
bind_sides(ZmCompiler *compiler, const ZmSubject *subject, Expr *operand,
		   Datum *value, bool *isnull)
{
	compiler->columns = bms_add_member(compiler->columns,
									   subject->column->varattno);
	return subject->bound && zm_operand_value(compiler, operand, value, isnull);
}

/* Fill in the subject and operator.  Returns an obstacle, or NULL. */
static const char *
parse_comparison(ZmCompiler *compiler, Oid opno, Oid collation, bool commute,
				 Expr *expr, Expr *operand, ZmComparison *comparison)
{
	const char *obstacle =
		parse_sides(compiler, expr, operand, &comparison->subject);

	if (obstacle != NULL)
		return obstacle;
	if (!zm_operator_lookup(opno, collation, commute, &comparison->op))
		return "operator is not supported";
	return zm_comparison_obstacle(comparison);
}

static ZmTest *
compare_with_value(ZmCompiler *compiler, ZmComparison comparison, Datum value,
				   bool isnull, ZmSense sense)
{
	comparison.all = false;
	comparison.nvalues = 1;
	comparison.values = &value;
	comparison.nulls = &isnull;
	return zm_comparison_test(compiler, &comparison, sense);
}

/* An operator, IS DISTINCT FROM, or with a strategy given one pair of a row */
static pg_noinline ZmTest *
compile_comparison(ZmCompiler *compiler, const OpExpr *expr, int strategy,
				   ZmSense sense)
{
	bool commute = zm_is_operand(compiler, linitial(expr->args));
	Expr *operand = list_nth(expr->args, !commute);
	ZmComparison comparison;
	Datum value;
	bool isnull;
	const char *obstacle = parse_comparison(compiler,
											expr->opno,
											expr->inputcollid,
											commute,
											list_nth(expr->args, commute),
											operand,
											&comparison);

	if (obstacle != NULL)
		return give_up(compiler, obstacle);
	if (!bind_sides(compiler, &comparison.subject, operand, &value, &isnull))
		return zm_test_constant(true);

	if (strategy != InvalidStrategy)
		comparison.op.strategy = commute ? BTMaxStrategyNumber + 1 - strategy :
										   strategy;

	if (IsA(expr, DistinctExpr))
	{
		if (isnull)
			return zm_test_nullness(comparison.subject.column->varattno,
									sense.negated,
									!sense.negated);
		sense = (ZmSense){.negated = !sense.negated, .unknown = !sense.negated};
	}
	return compare_with_value(compiler, comparison, value, isnull, sense);
}

static pg_noinline ZmTest *
compile_array(ZmCompiler *compiler, const ScalarArrayOpExpr *expr,
			  ZmSense sense)
{
	ZmComparison comparison;
	ArrayType *array;
	Datum *values;
	bool *nulls;
	Datum value;
	bool isnull;
	int16 length;
	bool byval;
	char align;
	const char *obstacle = parse_comparison(compiler,
											expr->opno,
											expr->inputcollid,
											false,
											linitial(expr->args),
											lsecond(expr->args),
											&comparison);

	if (obstacle != NULL)
		return give_up(compiler, obstacle);
	if (!bind_sides(compiler,
					&comparison.subject,
					lsecond(expr->args),
					&value,
					&isnull))
		return zm_test_constant(true);
	if (isnull)
		return zm_test_constant(sense.unknown);

	array = DatumGetArrayTypeP(value);
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &byval, &align);
	deconstruct_array(array,
					  ARR_ELEMTYPE(array),
					  length,
					  byval,
					  align,
					  &values,
					  &nulls,
					  &comparison.nvalues);
	comparison.all = !expr->useOr;
	comparison.values = values;
	comparison.nulls = nulls;
	return zm_comparison_test(compiler, &comparison, sense);
}

/* (a, b) > (x, y) is a > x OR (a = x AND b > y), NULLs included. */
static pg_noinline ZmTest *
compile_row(ZmCompiler *compiler, const RowCompareExpr *expr, ZmSense sense)
{
	int strategy = zm_row_compare_strategy(expr);
	int strict = strategy < BTEqualStrategyNumber ? BTLessStrategyNumber :
													BTGreaterStrategyNumber;
	ZmTest *test = NULL;

	if (list_length(expr->opnos) > MAX_DEPTH / 2)
		return give_up(compiler, "condition is nested too deeply");

	for (int i = list_length(expr->opnos) - 1; i >= 0; i--)
	{
		OpExpr pair = {.xpr = {T_OpExpr},
					   .opno = list_nth_oid(expr->opnos, i),
					   .inputcollid = list_nth_oid(expr->inputcollids, i),
					   .args = list_make2(list_nth(expr->largs, i),
										  list_nth(expr->rargs, i))};
		ZmTest *decides = compile_comparison(compiler,
											 &pair,
											 test ? strict : strategy,
											 sense);

		if (test != NULL)
		{
			ZmTest *ties = compile_comparison(compiler,
											  &pair,
											  BTEqualStrategyNumber,
											  sense);

			decides = join_tests(false,
								 sense,
								 list_make2(decides,
											join_tests(true,
													   sense,
													   list_make2(ties, test))));
		}
		test = decides;
	}
	return test;
}

static ZmTest *
compare_with_bound(ZmCompiler *compiler, ZmComparison comparison,
				   const RangeBound *bound, ZmSense sense)
{
	if (bound->infinite)
		return zm_test_nullness(comparison.subject.column->varattno,
								sense.unknown,
								!sense.negated);

	if (bound->lower)
		comparison.op.strategy = bound->inclusive ?
									 BTGreaterEqualStrategyNumber :
									 BTGreaterStrategyNumber;
	else
		comparison.op.strategy = bound->inclusive ? BTLessEqualStrategyNumber :
													BTLessStrategyNumber;
	return compare_with_value(compiler, comparison, bound->val, false, sense);
}

static ZmTest *
compile_range(ZmCompiler *compiler, Expr *element, Expr *operand, ZmSense sense)
{
	Oid range_type = getBaseType(exprType((Node *) operand));
	ZmComparison comparison = {0};
	const char *obstacle =
		parse_sides(compiler, element, operand, &comparison.subject);
	RangeBound lower;
	RangeBound upper;
	Datum value;
	bool isnull;
	bool empty;

	/* A user's range type can have an order of its own. */
	if (obstacle != NULL || range_type >= FirstGenbkiObjectId)
		return give_up(compiler,
					   obstacle ? obstacle : "range type is not built in");
	if (!bind_sides(compiler, &comparison.subject, operand, &value, &isnull))
		return zm_test_constant(true);
	if (isnull)
		return zm_test_constant(sense.unknown);

	range_deserialize(lookup_type_cache(range_type, TYPECACHE_RANGE_INFO),
					  DatumGetRangeTypeP(value),
					  &lower,
					  &upper,
					  &empty);
	if (empty)
		return zm_test_nullness(comparison.subject.column->varattno,
								sense.unknown,
								sense.negated);

	comparison.op.left = comparison.op.right = get_range_subtype(range_type);
	return join_tests(true,
					  sense,
					  list_make2(compare_with_bound(compiler,
													comparison,
													&lower,
													sense),
								 compare_with_bound(compiler,
													comparison,
													&upper,
													sense)));
}

static ZmTest *
compile_pattern(ZmCompiler *compiler, const ZmPatternFunction *function,
				List *args, Oid collation, ZmSense sense)
{
	ZmSubject subject;
	const char *obstacle =
		parse_sides(compiler, linitial(args), lsecond(args), &subject);
	Datum value;
	bool isnull;

	if (obstacle != NULL)
		return give_up(compiler, obstacle);
	if (!zm_type_keys_match_equality(subject.type, collation))
		return give_up(compiler, "collation is not deterministic");
	if (!bind_sides(compiler, &subject, lsecond(args), &value, &isnull))
		return zm_test_constant(true);
	if (isnull)
		return zm_test_constant(sense.unknown);
	return zm_pattern_test(compiler,
						   function,
						   &subject,
						   zm_payload_of(DatumGetPointer(value)),
						   sense);
}

/* Returns NULL if the function is not one of ours. */
static pg_noinline ZmTest *
compile_call(ZmCompiler *compiler, Oid function, List *args, Oid collation,
			 ZmSense sense)
{
	const ZmPatternFunction *pattern = zm_pattern_function(function);

	if (pattern != NULL)
		return compile_pattern(compiler, pattern, args, collation, sense);
	for (int i = 0; i < 2; i++)
	{
		if (function == zm_range_functions[i])
			return compile_range(compiler,
								 list_nth(args, i),
								 list_nth(args, !i),
								 sense);
	}
	return NULL;
}

/* Any column will do here, and a subject is NULL exactly when its column is. */
static pg_noinline ZmTest *
compile_is_null(ZmCompiler *compiler, Expr *arg, bool negated)
{
	Var *var = zm_column_under_casts(arg);
	ZmSubject subject;

	if (var == NULL && zm_subject_parse(compiler, arg, &subject) &&
		subject.bound)
		var = subject.column;
	if (var == NULL || (Index) var->varno != compiler->varno ||
		var->varattno <= 0)
		return give_up(compiler,
					   "expression is not a column or a supported function of one");

	compiler->columns = bms_add_member(compiler->columns, var->varattno);
	return zm_test_nullness(var->varattno, !negated, negated);
}

/* A boolean column, or a boolean that is the same for every row */
static pg_noinline ZmTest *
compile_boolean(ZmCompiler *compiler, Expr *expr, ZmSense sense)
{
	ZmComparison comparison = {.op = {BTEqualStrategyNumber, BOOLOID, BOOLOID}};
	Datum value;
	bool isnull;

	if (zm_is_operand(compiler, expr))
	{
		compiler->conditional = true;
		if (!zm_operand_value(compiler, expr, &value, &isnull))
			return zm_test_constant(true);
		return zm_test_constant(isnull ? sense.unknown :
										 DatumGetBool(value) != sense.negated);
	}
	if (!zm_subject_parse(compiler, expr, &comparison.subject))
		return give_up(compiler, "this kind of condition is not supported");

	compiler->columns = bms_add_member(compiler->columns,
									   comparison.subject.column->varattno);
	return compare_with_value(compiler,
							  comparison,
							  BoolGetDatum(true),
							  false,
							  sense);
}

/* These are never NULL themselves, so only the sense's negation matters. */
static ZmTest *
compile_boolean_test(ZmCompiler *compiler, const BooleanTest *expr,
					 bool negated, int depth)
{
	BoolTestType type = expr->booltesttype;
	bool is_not = (type == IS_NOT_TRUE || type == IS_NOT_FALSE ||
				   type == IS_NOT_UNKNOWN) != negated;
	bool of_false = type == IS_FALSE || type == IS_NOT_FALSE;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		return compile_is_null(compiler, expr->arg, is_not);
	return compile(compiler,
				   expr->arg,
				   (ZmSense){of_false != is_not, is_not},
				   depth + 1);
}

static ZmTest *
compile_logic(ZmCompiler *compiler, const BoolExpr *expr, ZmSense sense,
			  int depth)
{
	List *tests = NIL;
	ListCell *cell;

	if (expr->boolop == NOT_EXPR)
		return compile(compiler,
					   linitial(expr->args),
					   (ZmSense){!sense.negated, sense.unknown},
					   depth + 1);

	foreach(cell, expr->args)
	{
		tests = lappend(tests,
						compile(compiler, lfirst(cell), sense, depth + 1));
		compiler->conditional = true;
	}
	return join_tests(expr->boolop == AND_EXPR, sense, tests);
}

static ZmTest *
compile(ZmCompiler *compiler, Expr *expr, ZmSense sense, int depth)
{
	OpExpr *op = (OpExpr *) expr;
	FuncExpr *call = (FuncExpr *) expr;
	NullTest *null_test = (NullTest *) expr;
	ZmTest *test = NULL;

	CHECK_FOR_INTERRUPTS();
	if (depth > MAX_DEPTH)
		return give_up(compiler, "condition is nested too deeply");
	if (IsA(expr, BoolExpr))
		return compile_logic(compiler, (BoolExpr *) expr, sense, depth);
	if (zm_is_operand(compiler, expr))
		return compile_boolean(compiler, expr, sense);

	switch (nodeTag(expr))
	{
		case T_OpExpr:
		case T_DistinctExpr:
			set_opfuncid(op);
			if (IsA(expr, OpExpr))
				test = compile_call(compiler,
									op->opfuncid,
									op->args,
									op->inputcollid,
									sense);
			if (test == NULL && list_length(op->args) == 2)
				test = compile_comparison(compiler, op, InvalidStrategy, sense);
			break;
		case T_FuncExpr:
			test = compile_call(compiler,
								call->funcid,
								call->args,
								call->inputcollid,
								sense);
			break;
		case T_ScalarArrayOpExpr:
			return compile_array(compiler, (ScalarArrayOpExpr *) expr, sense);
		case T_RowCompareExpr:
			return compile_row(compiler, (RowCompareExpr *) expr, sense);
		case T_BooleanTest:
			return compile_boolean_test(compiler,
										(BooleanTest *) expr,
										sense.negated,
										depth);
		case T_NullTest:
			if (!null_test->argisrow)
				test = compile_is_null(compiler,
									   null_test->arg,
									   (null_test->nulltesttype ==
										IS_NOT_NULL) != sense.negated);
			break;
		default:
			break;
	}
	return test != NULL ? test : compile_boolean(compiler, expr, sense);
}

/* Allocates in the current memory context, and reports through "compiler". */
ZmTest *
zm_compile(ZmCompiler *compiler, Expr *condition)
{
	compiler->unusable = NULL;
	compiler->deferred = compiler->inexact = compiler->computes = false;
	compiler->conditional = false;
	compiler->columns = NULL;
	return compile(compiler, condition, (ZmSense){0}, 0);
}
