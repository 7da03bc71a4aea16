"""What tests ask of a study."""


def notes(study):
    return " ".join([study.describe_population(), *study.cautions()])


def numbers(study):
    return study.leaderboard.drop(columns="study_id")
