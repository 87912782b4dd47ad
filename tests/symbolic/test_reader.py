import pickle
import random
import re

import pytest

from planner.formats.pddl import (
    parse_domain,
    parse_fact,
    parse_goal,
    parse_plan,
    parse_problem,
    read_domain,
    read_problem,
    rewrite_problem,
)
from planner.model.diagnostics import InputError
from planner.model.facts import Action, Fact
from planner.model.pddl import Parameter, objects_for
from planner.symbolic import Status, ground
from tests.symbolic.oracle import FACTS, parse, random_task

DOMAIN = """; Café
(define (domain café)
  (:types mug - cup cup plate - dish table)
  (:constants sink - table)
  (:predicates (on ?d - dish ?t - table) (clean ?x - (either cup table)) (tidy))
  (:functions (total-cost) (weight ?d - dish) - number)
  (:derived (tidy) (forall (?d - dish) (on ?d sink)))
  (:action move :parameters (?d - dish ?from - table)
    :precondition (on ?d ?from)
    :effect (and (not (on ?d ?from)) (on ?d sink) (increase (total-cost) (weight ?d)))))
"""
PROBLEM = """(define (problem lunch) (:domain café)
  (:objects Bleu - mug ; the chipped one
            saucer - plate
            desk - table)
  (:init ; as found
    (ON Bleu desk) ; by the window
    (on saucer desk)
    (= (weight bleu) 2) (= (weight saucer) 1.5))
  (:goal (and ; before noon
     (tidy)))
  (:metric minimize (total-cost)))
"""


@pytest.fixture
def model():
    return parse(DOMAIN, PROBLEM)


def errors(read, *args):
    with pytest.raises(InputError) as caught:
        read(*args)
    return [str(diagnostic) for diagnostic in caught.value.diagnostics]


def test_types_have_levels_undeclared_parents_and_either(model):
    assert objects_for(Parameter("?d", ("dish",)), *model) == ("bleu", "saucer")
    assert objects_for(model[0].predicates["clean"].parameters[0], *model) == ("sink", "bleu", "desk")
    assert (model[0].predicates["on"].line, model[0].actions["move"].line) == (5, 8)
    assert pickle.loads(pickle.dumps(model)) == model


def test_a_bom_crlf_tabs_and_upper_case_read_as_a_clean_file(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"domain.pddl": DOMAIN, "problem.pddl": PROBLEM}.items():
        (tmp_path / name).write_bytes(text.upper().replace(" ", "\t").replace("\n", "\r\n").encode("utf-8-sig"))
    domain = read_domain("domain.pddl")
    assert (domain, read_problem("problem.pddl", domain)) == model


def test_missing_spaces_and_repeated_variables_are_read():
    domain = parse_domain(
        "(define(domain d)(:types t)(:predicates(in ?x ?x -t))(:action a :parameters(?x?y):effect(in?x?y)))"
    )
    assert str(domain.actions["a"].effects[0].atom) == "(in ?x ?y)"


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    file = tmp_path / "domain.pddl"
    assert errors(read_domain, file) == [f"{file}: cannot be read: No such file or directory"]
    file.write_bytes(f"\n{DOMAIN}".encode("latin-1"))
    assert errors(read_domain, file) == [f"{file}:2: is not UTF-8 text; save it as UTF-8"]
    file.write_bytes(b" " * 4_000_001)
    assert errors(read_domain, file) == [f"{file}: is larger than the limit of 4 MB"]


def test_too_many_words_are_refused(monkeypatch):
    monkeypatch.setattr("planner.formats.pddl.syntax.MAX_TOKENS", 10)
    assert errors(parse_domain, DOMAIN) == ["domain.pddl:3: more words and brackets than the limit of 10"]


def many(pattern, count):
    return " ".join(pattern.format(i, i + 1) for i in range(count))


BAD_SECTIONS = {
    "(:action a :effect (p)": "'(' on this line is never closed",
    "(:action a :effect (p)))": "one ')' too many",
    "(" * 70: "nested deeper than the limit of 64",
    "stray": "expected a section",
    "(:acton a)": "unknown section ':acton'; did you mean ':action'?",
    "(:durative-action a)": ":durative-action is not supported",
    "(:predicates)": "a second :predicates section; the first is on line 1",
    "(:constants (a))": "expected a name, not '(a)'",
    "(:constants a -)": "expected a type or (either TYPE ...) after '-'",
    "(:constants a - bal)": "unknown type 'bal'; did you mean 'ball'?",
    "(:constants ?a)": "'?a' cannot name an object",
    "(:constants A - ball a - box)": "'a' is declared twice, with different types (case is ignored)",
    f"(:constants {many('c{}', 10_001)})": "more objects than the limit of 10,000",
    "(:functions f)": "expected a function such as",
    "(:functions (and))": "'and' is a word of PDDL",
    "(:functions (f) (f))": "function 'f' is already declared on line 2",
    "(:derived (p))": "expected (:derived",
    "(:derived (pp) (q))": "unknown predicate 'pp'; did you mean 'p'?",
    "(:derived (p) (not (q))) (:derived (q) (p))": "'p' depends on its own negation",
    "(:derived (p) (q)) (:action a :effect (p))": "'p' is derived from other facts",
    "(:derived (p) (q))" * 501: "more :derived rules than the limit of 500",
    "(:action)": "expected the action's name",
    "(:action a) (:action A)": "action 'a' is already declared on line 2",
    "(:action a :effect (p) (q))": "join several parts with (and ...)",
    "(:action a :effect)": "expected (...) after ':effect'",
    "(:action a :params (?x) :effect (red ?x))": "unknown key ':params'; did you mean ':parameters'?",
    "(:action a :effect (p) :effect (q))": "has a second :effect",
    "(:action a :parameters (x))": "expected a variable such as '?x', not 'x'",
    "(:action a :parameters (?x ?x))": "variable '?x' is declared twice",
    f"(:action a :parameters ({many('?x{}', 33)}))": "more parameters than the limit of 32",
    f"(:action a :parameters ({many('?x{}', 32)}) :effect (forall (?y) (p)))": "more variables in scope",
    "(:action a :precondition (and p))": "expected (PREDICATE ARGUMENT ...), not 'p'",
    "(:action a :precondition (red))": "'(red)' has the wrong number of arguments; expected (red ?b)",
    "(:action a :precondition (red (p)))": "is a ')' missing before it?",
    "(:action a :precondition (red ?b))": "unknown variable '?b'; none is declared",
    "(:action a :parameters (?ball) :precondition (red ball))": "unknown constant 'ball'; did you mean '?ball'?",
    "(:action a :parameters (?b - box) :precondition (red ?b))": "'?b' has type box, but 'red' needs ball there",
    "(:action a :precondition (imply (p)))": "expected (imply CONDITION CONDITION)",
    "(:action a :precondition (> (fuel) 1))": "'>' is not supported",
    "(:action a :parameters (?x) :precondition (= (fuel) ?x))": "numeric conditions are not supported",
    "(:action a :effect (when (p)))": "expected (when CONDITION EFFECT)",
    "(:action a :effect (or (p) (q)))": "'or' cannot be an effect",
    "(:action a :effect (decrease (fuel) 1))": "the only numeric effect supported",
    "(:action a :effect (increase (total-cost) -1))": "expected a cost from 0 to 1,000,000, not '-1'",
    "(:action a :effect (increase (total-cost) (far)))": "unknown function 'far'",
    "(:action a :effect (when (p) (increase (total-cost) 1)))": "a cost inside 'when' or 'forall'",
    "(:action a :effect (probabilistic nan (p)))": "expected a probability from 0 to 1, not 'nan'",
    "(:action a :effect (probabilistic 0.6 (p) 1/2 (q)))": "sum to 1.1",
    "(:action a :effect (forall (?b - ball) (probabilistic 0.5 (red ?b))))": "'probabilistic' inside 'forall'",
    f"(:action a :effect (and {'(probabilistic 0.5 (p))' * 40}))": "more outcomes than the limit of 256",
}


@pytest.mark.parametrize(("section", "message"), BAD_SECTIONS.items(), ids=BAD_SECTIONS.values())
def test_one_fault_in_a_domain_gets_one_message_with_its_line(section, message):
    text = f"(define (domain d) (:types ball box) (:predicates (p) (q) (red ?b - ball))\n{section}\n(:action z))"
    (error,) = errors(parse_domain, text)
    assert error.startswith("domain.pddl:2: ")
    assert message in error


BAD_DOMAINS = {
    "": "1: expected (define (domain NAME) ...)",
    "(define (problem p))": "1: expected a domain, but this file defines a 'problem'",
    "(define (domain d))\n(more)": "2: '(more)' comes after the end of the domain",
    "(define (domain d) (:types a - b\nb - a))": "2: types form a cycle: ",
    f"(define (domain d) (:types {many('t{}', 1001)}))": "1: more types than the limit of 1,000",
    f"(define (domain d) (:predicates {many('(p{})', 99)}) {many('(:derived (p{}) (p{}))', 98)})": "1: derived pred",
}


@pytest.mark.parametrize(("text", "message"), BAD_DOMAINS.items(), ids=BAD_DOMAINS.values())
def test_a_bad_domain_is_refused(text, message):
    assert errors(parse_domain, text)[0].startswith(f"domain.pddl:{message}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":domain café", ":domain bar", "1: this problem is for domain 'bar', not 'café'"),
        ("(on saucer desk)", "(on sauser desk)", "7: unknown object 'sauser'; did you mean 'saucer'?"),
        ("(on saucer desk)", "(clean saucer)", "7: 'saucer' has type plate, but 'clean' needs cup or table there"),
        ("(on saucer desk)", "(not (on bleu desk))", "7: (on bleu desk) is given two different values"),
        ("(on saucer desk)", "(unknown (on bleu desk))", "7: (on bleu desk) is given two different values"),
        ("(on saucer desk)", "(and (on saucer desk))", "7: :init is a plain list of facts, with no 'and'"),
        ("(:goal", "(:goal (tidy)", "9: expected (:goal CONDITION); join several with (and ...)"),
        ("minimize", "maximize", "11: the only metric supported is (:metric minimize (total-cost))"),
    ],
)
def test_a_bad_problem_is_refused(model, old, new, message):
    assert errors(parse_problem, PROBLEM.replace(old, new), model[0]) == [f"problem.pddl:{message}"]


def test_all_errors_come_at_once_up_to_a_limit(model):
    broken = DOMAIN.replace("sink - table", "sink - tabel").replace("(on ?d ?from)", "(onn ?d ?from)")
    assert [error.split(":")[1] for error in errors(parse_domain, broken)] == ["4", "9", "10"]
    assert "plan: reading stopped after 100 errors" in errors(parse_plan, "(oops)\n" * 5000, *model)


def test_facts_goals_and_plans_as_users_type_them(model):
    assert parse_fact(" (ON bleu Sink) ", *model) == Fact("on", ("bleu", "sink"))
    assert (
        str(parse_goal("(tidy) (imply (clean desk) (tidy))", *model)) == "(and (tidy) (or (not (clean desk)) (tidy)))"
    )
    assert parse_plan("0: (MOVE bleu desk) [1]\n; cost = 2", *model) == [Action("move", ("bleu", "desk"))]
    assert "expected one fact" in errors(parse_fact, "on bleu sink", *model)[0]
    assert "is derived" in errors(parse_fact, "(tidy)", *model)[0]
    assert "instances of quantifiers" in errors(parse_goal, f"(forall ({many('?x{}', 10)}) (tidy))", *model)[0]
    assert "expected a goal" in errors(parse_goal, " ", *model)[0]
    assert errors(parse_plan, "(mov bleu desk)\nmove", *model) == [
        "plan:1: unknown action 'mov'; did you mean 'move'?",
        "plan:2: expected (ACTION OBJECT ...), not 'move'",
    ]


def test_independent_chances_multiply_and_the_likeliest_comes_first():
    effect = "(and (probabilistic 1/4 (p)) (probabilistic 0.9 (q) 0.1 (not (q))))"
    action = parse_domain(f"(define (domain d) (:predicates (p) (q)) (:action a :effect {effect}))").actions["a"]
    assert [outcome.probability for outcome in action.outcomes] == pytest.approx([0.675, 0.225, 0.075, 0.025])
    assert [str(effect.atom) for effect in action.outcomes[0].effects] == ["(q)"]


def test_a_quantified_variable_may_hide_a_parameter():
    domain, problem = parse(
        """(define (domain d) (:predicates (key ?x) (open ?x))
             (:action turn :parameters (?x) :effect (when (key ?x) (forall (?x) (open ?x)))))""",
        "(define (problem p) (:objects a b) (:init (key a)) (:goal (open b)))",
    )
    assert ground(domain, problem).search(problem.init).actions == (Action("turn", ("a",)),)


def test_a_goal_reads_back_from_its_text():
    for seed in range(30):
        domain, problem = parse(*random_task(seed))
        assert parse_goal(str(problem.goal), domain, problem) == problem.goal


def test_rewriting_nothing_changes_nothing(model):
    assert rewrite_problem(PROBLEM, model[1].init, model[1].goal, model[1].objects) == PROBLEM


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rewriting_keeps_comments_and_what_has_not_changed(model, newline):
    facts, goal = {Fact("on", ("bleu", "desk")), Fact("clean", ("rouge",))}, parse_goal("(clean sink)", *model)
    text = rewrite_problem(
        PROBLEM.replace("\n", newline), facts, goal, {"bleu": "mug", "desk": "table", "rouge": "cup"}
    )
    problem = parse_problem(text, model[0])
    assert (problem.init, problem.goal, problem.values) == (facts, goal, {Fact("weight", ("bleu",)): 2})
    assert problem.objects == {"bleu": ("mug",), "desk": ("table",), "rouge": ("cup",)}
    assert re.findall(r";[^\r\n]*", text) == re.findall(";.*", PROBLEM)
    assert f"(ON Bleu desk) ; by the window{newline}" in text
    assert text.count("\n") == text.count(newline)


def test_a_fact_that_was_written_as_false_can_become_unknown_and_a_predicate_can_be_named_unknown():
    domain = parse_domain("(define (domain d) (:predicates (p) (unknown ?x)))")
    text = "(define (problem p) (:objects a) (:init (not (p)) (unknown a)) (:goal (p)))"
    named = parse_problem(text, domain).init
    problem = parse_problem(rewrite_problem(text, named, unknown={Fact("p", ())}), domain)
    assert (problem.init, problem.unknown) == ({Fact("unknown", ("a",))}, {Fact("p", ())})


def test_any_rewrite_of_any_layout_reads_back():
    domain_text, text = random_task(0)
    domain, problem = parse(domain_text, text)
    for seed in range(200):
        rng = random.Random(seed)
        original = text if seed % 4 == 0 else text.replace("(:init", "(:objects u v - ball w -thing x y) (:init")
        original = re.sub(" ", lambda _, rng=rng: rng.choice([" ", " ", "\n", "\n\t", " ; (note\n"]), original)
        facts = {fact for fact in FACTS if rng.random() < 0.5}
        objects = {name: (rng.choice(["ball", "thing", "object"]),) for name in "uvwxyz" if rng.random() < 0.6}
        goal = parse_goal(rng.choice(["(p)", "(or (q) (r a))"]), domain, problem)
        unknown = {fact for fact in FACTS if fact not in facts and rng.random() < 0.3}
        changed = rewrite_problem(original, facts, goal, objects, unknown=unknown)
        result = parse_problem(changed, domain)
        assert (result.init, result.unknown, result.goal, result.objects) == (facts, unknown, goal, objects), seed
        flipped = parse_problem(rewrite_problem(changed, unknown, unknown=facts), domain)
        assert (flipped.init, flipped.unknown) == (unknown, facts), seed
        assert changed.count("; (note") == original.count("; (note"), seed


def test_mutated_files_give_a_model_or_a_located_message():
    models = 0
    for seed in range(1500):
        rng = random.Random(seed)
        texts = [DOMAIN, PROBLEM] if seed % 2 else list(random_task(seed, chance=True, costs=True))
        which = rng.randrange(2)
        tokens = re.findall(r"\([^()]*\)|[()]|[^\s()]+|\n", texts[which])
        for _ in range(rng.randint(1, 2)):
            new = rng.choice([*tokens, *["", "()", "-", "?", "=", "\0", "1e999", "either", "not", "object"] * 5])
            place = rng.randrange(len(tokens))
            tokens[place : place + rng.randrange(2)] = [new]
        texts[which] = " ".join(tokens)
        try:
            domain, problem = parse(*texts)
        except InputError as error:
            assert all(1 <= found.line <= max(text.count("\n") for text in texts) + 1 for found in error.diagnostics)
        else:
            models += 1
            assert ground(domain, problem).search(problem.init).status in (Status.SOLVED, Status.IMPOSSIBLE), seed
    assert models > 50
