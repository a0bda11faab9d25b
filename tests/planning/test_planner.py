from sftlab.planning.planner import PlanRequest, plan


def test_more_trials_make_a_plan_more_conclusive():
    planned = plan(PlanRequest(architecture="parallel_and", capacity=0.7, trials=[1000, 30], simulations=20))
    few, many = planned.rows
    assert planned.true_capacity == "limited"
    assert few.architecture.right.upper < many.architecture.right.lower
    assert few.capacity.right.share < many.capacity.right.share == 1
