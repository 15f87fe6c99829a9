import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import experiments.models.codes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BonusList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="BplLibrary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("data", models.BinaryField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("queue", models.CharField(blank=True, max_length=16)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("archive", models.BinaryField()),
                ("alphabets", models.PositiveIntegerField()),
                ("characters", models.PositiveIntegerField()),
                ("drawings", models.PositiveIntegerField()),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True,
                        help_text="They can do all that you can, except delete it or share it further.",
                        limit_choices_to={"is_staff": True},
                        related_name="shared_%(class)s",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="A pseudonym.", max_length=32)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("preview", "Preview"),
                            ("simulated", "Simulated"),
                        ],
                        default="real",
                        max_length=9,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("finished", "Finished"),
                            ("trouble", "Left with technical trouble"),
                            ("screened_out", "Screened out"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=experiments.models.codes.new_token, max_length=32, unique=True
                    ),
                ),
                ("browser_key", models.CharField(blank=True, max_length=64)),
                ("recruiter_id", models.CharField(blank=True, max_length=64)),
                ("recruiter_details", models.JSONField(blank=True, default=dict)),
                ("code", models.CharField(default=experiments.models.codes.new_code, max_length=8)),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("quiz_failures", models.PositiveSmallIntegerField(default=0)),
                ("quiz_passed", models.BooleanField(default=False)),
                ("broken_rule", models.CharField(blank=True, max_length=200)),
                ("excluded_reason", models.CharField(blank=True, max_length=200)),
                (
                    "bonus",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=8, null=True),
                ),
                (
                    "bonus_list",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="judges",
                        to="experiments.bonuslist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reported_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message", models.CharField(max_length=300)),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="experiments.judge",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="QuestionSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="Results name the condition after it.",
                        max_length=100,
                        unique=True,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("generating", "Generating"),
                            ("ready", "Ready"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        default="ready",
                        max_length=12,
                    ),
                ),
                ("size", models.PositiveIntegerField(verbose_name="questions")),
                ("origin", models.JSONField(blank=True, default=dict)),
                ("recipe", models.JSONField(blank=True, default=dict)),
                ("error", models.TextField(blank=True)),
                ("audit", models.JSONField(blank=True, default=dict)),
                (
                    "corpus",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="experiments.corpus",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True,
                        help_text="They can do all that you can, except delete it or share it further.",
                        limit_choices_to={"is_staff": True},
                        related_name="shared_%(class)s",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=255)),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("exemplars", "New examples of one character"),
                            ("alphabet", "New characters for an alphabet"),
                            ("unconstrained", "New characters"),
                        ],
                        max_length=16,
                    ),
                ),
                ("given", models.JSONField(default=list)),
                ("human_sources", models.JSONField(default=list)),
                ("references", models.PositiveSmallIntegerField()),
                ("set_size", models.PositiveSmallIntegerField()),
                ("picture_bytes", models.PositiveIntegerField()),
                ("human_prints", models.TextField()),
                ("machine_prints", models.TextField()),
                ("reference_prints", models.TextField(blank=True)),
                (
                    "question_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="experiments.questionset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="judge",
            name="condition",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="experiments.questionset",
            ),
        ),
        migrations.CreateModel(
            name="Condition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "question_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.questionset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "slug",
                    models.SlugField(
                        help_text="The last part of the link.",
                        unique=True,
                        verbose_name="Short name",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("judging", "Judging"), ("drawing", "Drawing")],
                        default="judging",
                        editable=False,
                        max_length=7,
                    ),
                ),
                ("title", models.CharField(help_text="Judges see it.", max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("closed", "Closed")],
                        default="draft",
                        editable=False,
                        max_length=6,
                    ),
                ),
                ("opened_at", models.DateTimeField(editable=False, null=True)),
                (
                    "test_key",
                    models.CharField(
                        default=experiments.models.codes.new_token, editable=False, max_length=32
                    ),
                ),
                (
                    "assignment",
                    models.CharField(
                        choices=[
                            ("within", "Each judge sees every set"),
                            ("counterbalanced", "Each judge sees every set, but no drawing twice"),
                            ("between", "Each judge sees one set"),
                        ],
                        default="within",
                        max_length=15,
                        verbose_name="With several sets",
                    ),
                ),
                (
                    "ask_preference",
                    models.BooleanField(
                        default=True, verbose_name="Also ask which set is the better job"
                    ),
                ),
                (
                    "trials_per_judge",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Test trials. Leave empty for every question. The least-answered go first.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "feedback_every",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Tell judges their score after this many trials. Leave empty for no feedback.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(5)],
                    ),
                ),
                (
                    "practice_trials",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="They come first and never count."
                    ),
                ),
                (
                    "control_trials",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="They are mixed in among the test trials."
                    ),
                ),
                (
                    "margin",
                    models.FloatField(
                        default=5,
                        help_text="Accuracy within this many points of 50% counts as indistinguishable.",
                        validators=[
                            django.core.validators.MinValueValidator(0.5),
                            django.core.validators.MaxValueValidator(25),
                        ],
                    ),
                ),
                (
                    "exclude_unfinished",
                    models.BooleanField(
                        default=True, verbose_name="Leave out judges who did not finish"
                    ),
                ),
                (
                    "min_control_accuracy",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        default=75,
                        help_text="Percent. Judges below it are left out. Leave empty for no such rule.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="Least accuracy on controls",
                    ),
                ),
                (
                    "min_median_ms",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Milliseconds to identify. Faster judges are left out. Empty for no such rule.",
                        null=True,
                        verbose_name="Least median time",
                    ),
                ),
                (
                    "exclude_one_side",
                    models.BooleanField(
                        default=False, verbose_name="Leave out judges who always pick one side"
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        default="en",
                        help_text="The language of your texts, as a tag such as en, de or pt-BR.",
                        max_length=35,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z"
                            )
                        ],
                    ),
                ),
                (
                    "consent",
                    models.TextField(help_text="Markdown. Add what your ethics board requires."),
                ),
                ("instructions", models.TextField(help_text="Markdown.")),
                (
                    "quiz",
                    models.TextField(
                        blank=True,
                        help_text="A question on one line, then one option a line: * for the right one, - for the others. Judges who fail three times are screened out. Leave empty for no quiz.",
                    ),
                ),
                ("debrief", models.TextField(help_text="Markdown.")),
                ("wording", models.JSONField(blank=True, default=dict)),
                (
                    "recruiter",
                    models.CharField(
                        choices=[
                            ("open", "Open link"),
                            ("prolific", "Prolific"),
                            ("connect", "CloudResearch Connect"),
                            ("sona", "SONA"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The study closes when this many usable judges have finished.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "hold_minutes",
                    models.PositiveSmallIntegerField(
                        default=20,
                        help_text="Minutes after a judge's last answer. Then their place goes to someone else.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="Hold a place for",
                    ),
                ),
                (
                    "completed_code",
                    models.CharField(
                        blank=True,
                        default=experiments.models.codes.new_code,
                        max_length=64,
                        verbose_name="Code: completed",
                    ),
                ),
                (
                    "completed_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(schemes=["https", "http"])],
                        verbose_name="Link: completed",
                    ),
                ),
                (
                    "declined_code",
                    models.CharField(
                        blank=True,
                        default=experiments.models.codes.new_code,
                        max_length=64,
                        verbose_name="Code: no consent",
                    ),
                ),
                (
                    "declined_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(schemes=["https", "http"])],
                        verbose_name="Link: no consent",
                    ),
                ),
                (
                    "screened_out_code",
                    models.CharField(
                        blank=True,
                        default=experiments.models.codes.new_code,
                        max_length=64,
                        verbose_name="Code: screened out",
                    ),
                ),
                (
                    "screened_out_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(schemes=["https", "http"])],
                        verbose_name="Link: screened out",
                    ),
                ),
                (
                    "trouble_code",
                    models.CharField(
                        blank=True,
                        default=experiments.models.codes.new_code,
                        max_length=64,
                        verbose_name="Code: technical trouble",
                    ),
                ),
                (
                    "trouble_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(schemes=["https", "http"])],
                        verbose_name="Link: technical trouble",
                    ),
                ),
                (
                    "control_set",
                    models.ForeignKey(
                        blank=True,
                        help_text="A set from a weak generator, such as affine, that any careful judge catches.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.questionset",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "practice_set",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.questionset",
                    ),
                ),
                (
                    "sets",
                    models.ManyToManyField(
                        related_name="studies",
                        through="experiments.Condition",
                        to="experiments.questionset",
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True,
                        help_text="They can do all that you can, except delete it or share it further.",
                        limit_choices_to={"is_staff": True},
                        related_name="shared_%(class)s",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("judges", models.PositiveIntegerField()),
                ("accuracy", models.FloatField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("passed", models.BooleanField(null=True)),
                ("report", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsals",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="questionset",
            name="drawn_in",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="built_sets",
                to="experiments.study",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="judges",
                to="experiments.study",
            ),
        ),
        migrations.AddField(
            model_name="condition",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conditions",
                to="experiments.study",
            ),
        ),
        migrations.AddField(
            model_name="bonuslist",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bonus_lists",
                to="experiments.study",
            ),
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("test", "Test"),
                            ("control", "Control"),
                            ("practice", "Practice"),
                            ("drawing", "Drawing"),
                        ],
                        default="test",
                        max_length=8,
                    ),
                ),
                ("machine_side", models.CharField(blank=True, max_length=1)),
                ("asks_preference", models.BooleanField(default=True)),
                ("identification", models.CharField(blank=True, max_length=1)),
                ("preference", models.CharField(blank=True, max_length=1)),
                ("identification_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("preference_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("drawing", models.TextField(blank=True)),
                ("drawing_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("rejected", models.BooleanField(default=False)),
                ("focus_losses", models.PositiveIntegerField(default=0)),
                ("answered_at", models.DateTimeField(blank=True, null=True)),
                (
                    "judge",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="experiments.judge",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trials",
                        to="experiments.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tryout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("strokes", models.TextField(blank=True)),
                ("image", models.BinaryField(default=b"")),
                ("corpus_name", models.CharField(max_length=100)),
                (
                    "corpus",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="experiments.corpus",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Panel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("generator", models.CharField(blank=True, max_length=100)),
                ("result", models.JSONField(default=dict)),
                (
                    "tryout",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="panels",
                        to="experiments.tryout",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reference", "Reference"),
                            ("human", "Human"),
                            ("machine", "Machine"),
                        ],
                        max_length=9,
                    ),
                ),
                ("index", models.PositiveSmallIntegerField()),
                ("png", models.BinaryField()),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pictures",
                        to="experiments.question",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("question", "role", "index"), name="one_per_place"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                fields=("question_set", "position"), name="one_per_position"
            ),
        ),
        migrations.AddIndex(
            model_name="judge",
            index=models.Index(
                fields=["study", "browser_key"], name="experiments_study_i_3d7539_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_judge_per_name"),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(
                condition=models.Q(("recruiter_id", ""), _negated=True),
                fields=("study", "recruiter_id"),
                name="one_run_per_recruiter_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="condition",
            constraint=models.UniqueConstraint(
                fields=("study", "question_set"), name="each_set_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(
                fields=("judge", "position"), name="one_trial_per_position"
            ),
        ),
    ]
