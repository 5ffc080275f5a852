from cropyield_desktop.plugin_host import fitting
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.training import scheduling
from cropyield_desktop.training.scheduling import fit_all


def recipe(name, **chosen):
    return Recipe(find_model(name, "cycles"), chosen)


def test_a_gpu_that_fails_falls_back_to_the_cpu_with_a_note(examples, monkeypatch):
    def out_of_memory(tasks, device, job):
        if device == "cuda":
            raise fitting.ModelFailed("CUDA out of memory")
        return fit(tasks, device, job)

    fit = fitting.fit_here
    notes = []
    monkeypatch.setattr(scheduling, "gpu_problem", lambda: None)
    monkeypatch.setattr(scheduling, "fit_here", out_of_memory)
    (fitted,) = fit_all([FitTask(recipe("cnn", epochs=1), examples)], "auto", Job(on_note=notes.append))
    assert fitted.device == "cpu"
    assert "out of memory" in notes[0]
