"""The steps that time and check one function of a comparison.

A function never sees what the reference does. Each call gets new inputs, of which kerf keeps a
copy, and only afterwards is it decided whether the reference runs on that copy.
"""

import contextlib

import numpy as np

from kerf import _arrays, _native
from kerf._arrays import Array
from kerf._callbacks import LAZY, Steps, describe
from kerf._checks import check_all
from kerf._errors import Disqualified, Skipped
from kerf._inputs import Arguments, copied
from kerf._nested import arrays_in, wait_for
from kerf._problem import Function, Problem


class Candidate:
    """One function on one problem."""

    def __init__(self, function: Function, problem: Problem) -> None:
        self._function = function
        self._problem = problem
        self._arguments: Arguments = ()
        self._copies: Arguments = ()
        self._returned: object = None
        self._has_probed = False
        self.error: float | None = None  # the worst so far
        self.warnings: list[str] = []

    def steps(self) -> Steps:
        return self._run, self._reset, self._verify

    def _reset(self) -> None:
        # Those of the last call are still there, so these lie elsewhere.
        self._arguments = self._problem.inputs.draw()
        self._copies = copied(self._arguments)
        if self._problem.failure is not None:  # only now has kerf seen the device
            self._problem.wanted(())
        self._problem.inputs.poison(self._arguments)
        self._returned = None
        wait_for((self._arguments, self._copies))

    def _call(self, arguments: Arguments) -> object:
        try:
            returned = self._function(*arguments)
            wait_for(returned)
        except Skipped:
            raise
        except (Exception, SystemExit) as error:
            raise Disqualified("failed", describe(error)) from error
        if type(returned) in LAZY:
            raise Disqualified("wrong", f"it gives a lazy {type(returned).__name__} object")
        return returned

    def _run(self) -> None:
        self._returned = self._call(self._arguments)

    def _taken(self, arguments: Arguments, returned: object) -> list[Array]:
        """Copies, so that nothing can finish them while the reference runs."""
        outputs = self._problem.outputs.of(arguments, returned)
        for each in outputs:
            if not _arrays.is_plain(each):
                kind = type(each).__name__
                raise Disqualified("wrong", f"it gives a {kind}, which could compute as it is read")
        return list(map(_arrays.copy, outputs))

    def _outputs_of_call(self, arguments: Arguments, delays_others: bool = False) -> list[Array]:
        """Code for PyOpenCL may count on its inputs being there, as `to_device` waits.

        So there the inputs cannot come late, and the commands of any other queue do instead.
        """
        queues = _arrays.queues_of(arrays_in(arguments))
        for queue in queues:
            queue.finish()
        _native.delay_other_queues([each.int_ptr for each in queues if delays_others])
        try:
            returned = self._call(arguments)
        finally:
            _native.delay_other_queues([])
        return self._taken(arguments, returned)

    def _verify(self) -> None:
        got = self._taken(self._arguments, self._returned)
        problem = self._problem
        self._judge(check_all(problem.tolerances, got, problem.wanted(self._copies)), "")
        if self._has_probed:
            return
        self._has_probed = True
        if not problem.outputs.has_views and problem.outputs.gives_input(
            self._arguments, self._returned
        ):
            self.warnings.append(
                "it returns a view of an input, where the reference makes an array"
            )
        # kerf waits for all streams after a timed call, and a caller would not.
        self._reset()
        self._delay_inputs()
        got = self._outputs_of_call(self._arguments, delays_others=True)
        if problem.outputs.has_overwritten(self._arguments, self._copies):
            self.warnings.append("it overwrites an input that the reference leaves as it is")
        self._judge(
            check_all(problem.tolerances, got, problem.wanted(self._copies)),
            "as it returns, with no wait for other streams and threads before or after it: ",
        )
        for probe in problem.probes:
            arguments = copied(probe.arguments)
            problem.inputs.poison(arguments)
            try:
                with np.errstate(all="ignore"):
                    got = self._outputs_of_call(arguments)
                status, reason = "wrong", check_all(probe.tolerances, got, probe.wanted, True)[1]
            except Disqualified as error:
                status, reason = error.status, str(error).partition("\n")[0]
            if reason:
                raise Disqualified(
                    status,
                    f"with its inputs {probe.what}: {reason}; if it need not take those, give "
                    "probe=False",
                )
        if problem.probes:
            self._probe_memory()

    def _delay_inputs(self) -> None:
        """Work on another stream may be done before the host looks at it. So the inputs come late.

        A stream that does not wait for them reads zeros. One that does starts no sooner than the
        copying of its outputs.
        """
        pairs = zip(arrays_in(self._arguments), arrays_in(self._copies), strict=True)
        late = [(own, kept) for own, kept in pairs if _arrays.can_come_late(own)]
        if not late:
            return
        for own, _ in late:
            _arrays.fill(own, 0)
        _arrays.delay_stream(late[0][0])
        for own, kept in late:
            _arrays.assign(own, kept)
        self._problem.inputs.poison(self._arguments)

    def _probe_memory(self) -> None:
        """On new inputs a function that keeps its results is right, so it gets the same arrays.

        Only the calls on inputs as they were drawn are judged, as others may not be valid.
        """
        problem = self._problem
        originals = problem.inputs.draw()
        wanted = list(map(_arrays.copy, problem.wanted(copied(originals))))
        arguments = copied(originals)
        for array in problem.inputs.varied(arguments):
            if (half := _arrays.second_half(array)) is not None:
                _arrays.assign(half, _arrays.compute(half, lambda x: x * 0.5))
        with contextlib.suppress(Disqualified), np.errstate(all="ignore"):
            self._outputs_of_call(arguments)
        for poison, when in [
            (problem.inputs.poison, "after a call with other values in half of the same arrays: "),
            (problem.inputs.poison_second_halves, "with half of its last output still in place: "),
        ]:
            arguments = problem.inputs.restored(arguments, originals)
            poison(arguments)
            wait_for(arguments)
            got = self._outputs_of_call(arguments)
            self._judge(check_all(problem.tolerances, got, wanted), when)

    def _judge(self, found: tuple[float, str | None], when: str) -> None:
        self.error = max(self.error or 0, found[0])
        if found[1]:
            raise Disqualified("wrong", when + found[1])
