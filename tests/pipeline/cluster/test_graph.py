from distributed import get_task_stream


def test_each_batch_of_a_run_is_one_task_of_all_the_stages(shelf, client):
    shelf.fill("a.png", "b.png", "c.png")
    with get_task_stream(client) as stream:
        shelf.index()
    stages = [set(task["key"][0].split("-")[:-1]) for task in stream.data]
    assert stages == [{"files", "read", "analyse", "draw", "collect"}] * 3
    assert len({task["key"][0] for task in stream.data}) == 1  # The scheduler queues only a group's tasks.
