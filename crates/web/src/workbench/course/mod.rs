//! A lesson's workbench: story, code with Check, and the lesson's own pictures.

mod inputs;
mod prediction;
mod story;
mod verdict;

use std::rc::Rc;

use engine::Lesson;
use web_sys::Element;
use yew::prelude::*;

use super::parts::View;
use super::{Download, Layout, code, explanations, pictures, side, timeline, transport, versions};
use crate::jobs::Job;
use crate::model::Action;
use crate::model::commands::Command;
use crate::model::course::{CheckState, Course, LessonAction, Saved};

impl Layout for Course {
    type Source = Lesson;
    type Saved = Saved;

    fn open(lesson: Rc<Lesson>, saved: Saved) -> Course {
        Course::new(lesson, saved)
    }

    fn saved(&self) -> &Saved {
        &self.saved
    }

    fn draw(view: View<Course>, exit: &Html, on_download: &Callback<Download>) -> Html {
        let (general, course) = (view.general(), view.subject());
        let (menu, note) = versions::menu_and_note(general);
        let check = general.command_button(Command::Check);
        let to_goal = html! {
            if course.goal().is_some() && course.unreached_goal().is_none() {
                <button class="to-goal" onclick={scroll_to_goal}>{"✓ Goal met: see what is next"}</button>
            }
        };
        let stride = html! { if course.watches_traffic() { {transport::stride_menu(general)} } };
        let files =
            course.scenario().has_peers().then_some(Download::Capture).into_iter().chain([Download::Run]);
        let downloads = files.map(|file| file.button(on_download)).collect();
        html! {
            <div class={classes!("panels", course.watches_traffic().then_some("traffic"))}>
                if view.bench.trim.shows("story") { {story::panel(view, exit)} }
                {code::panel(general, check, html! { <>{menu}{note}</> }, verdict::region(view))}
                {side::panel(general, html! { <>{inputs::form(view)}{explanations::list(general)}</> }, pictures::all(view))}
                {timeline::panel(general, downloads)}
                {transport::bar(general, stride, to_goal)}
            </div>
        }
    }

    fn wanted_job(&self) -> Option<u32> {
        matches!(self.check, CheckState::Running(_)).then_some(self.check_number)
    }

    fn start_job(&self, number: u32, send: &Callback<Action>) -> Job {
        let on_update = send.reform(move |update| LessonAction::Checked(number, update).into());
        Job::start(self.lesson.clone(), self.check_task(), on_update)
    }
}

/// In one column, the goal may be far out of sight when it is reached.
fn scroll_to_goal(event: MouseEvent) {
    let panels = event.target_unchecked_into::<Element>().closest(".panels").ok().flatten();
    if let Some(goal) = panels.and_then(|panels| panels.query_selector(".goal").ok().flatten()) {
        goal.scroll_into_view();
    }
}
